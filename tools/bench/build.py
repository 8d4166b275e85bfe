"""The build that the hook and `cargo install` make, from clean."""

import os
import resource
import subprocess
import time
from pathlib import Path

from .table import heading, row

ROOT = Path(__file__).resolve().parents[2]


def run(scratch: Path) -> None:
    archive = scratch / "first.tar"
    commit = os.environ["BASELINE_COMMIT"]
    subprocess.run(
        ["git", "archive", "--prefix=first/", "-o", archive, commit], cwd=ROOT, check=True
    )
    subprocess.run(["tar", "-xf", archive], cwd=scratch, check=True)

    heading("`cargo build --release`", "Time", "Processor time")
    for name, source in (("orderlint", ROOT), ("The first release", scratch / "first")):
        subprocess.run(["cargo", "fetch", "--quiet", "--locked"], cwd=source, check=True)

        start, used = time.perf_counter(), processor_seconds()
        command = ["cargo", "build", "--release", "--quiet", "--locked"]
        subprocess.run([*command, f"--target-dir={scratch / name}"], cwd=source, check=True)
        row(name, f"{time.perf_counter() - start:.0f} s", f"{processor_seconds() - used:.0f} s")


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
