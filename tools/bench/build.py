"""The build that the hook and `cargo install` make, from clean."""

import resource
import subprocess
import time
from pathlib import Path

from .table import heading, row

ROOT = Path(__file__).resolve().parents[2]


def run(scratch: Path) -> None:
    subprocess.run(["cargo", "fetch", "--quiet", "--locked"], cwd=ROOT, check=True)

    start, used = time.perf_counter(), processor_seconds()
    command = ["cargo", "build", "--release", "--quiet", "--locked"]
    subprocess.run([*command, f"--target-dir={scratch / 'target'}"], cwd=ROOT, check=True)

    heading("Work", "Time", "Processor time")
    times = (time.perf_counter() - start, processor_seconds() - used)
    row("`cargo build --release`", *(f"{seconds:.0f} s" for seconds in times))


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
