"""Time and memory of a command, by hyperfine."""

import json
import os
import shlex
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ORDERLINT = str(Path(os.environ["ORDERLINT"]).resolve())


@dataclass(frozen=True)
class Cost:
    """The median time and the peak memory."""

    seconds: float
    megabytes: float

    @property
    def time(self) -> str:
        if self.seconds >= 1:
            return f"{self.seconds:.2f} s"
        milliseconds = self.seconds * 1000
        return f"{milliseconds:.1f} ms" if milliseconds < 100 else f"{milliseconds:.0f} ms"

    def __str__(self) -> str:
        return f"{self.time}, {self.megabytes:.0f} MB"


def measure(folder: Path, command: list[str], runs: int) -> Cost:
    with tempfile.NamedTemporaryFile() as results:
        options = ["--shell=none", "--ignore-failure", "--style=none", "--warmup=1"]
        options += [f"--runs={runs}", f"--export-json={results.name}"]
        subprocess.run(
            ["hyperfine", *options, shlex.join(command)],
            cwd=folder,
            check=True,
            capture_output=True,
        )
        result = json.load(results)["results"][0]
    return Cost(result["median"], max(result["memory_usage_byte"]) / 1e6)


@dataclass(frozen=True)
class Verdict:
    templates: int
    rules: int
    codes: Counter[str]

    def __str__(self) -> str:
        named = [f"`{code}`" + (f" ({n:,})" if n > 1 else "") for code, n in self.codes.items()]
        return ", ".join(named) or "no problems"


def verdict(folder: Path) -> Verdict:
    """What orderlint says of a folder, so that a fast run is known to have done the work."""
    done = subprocess.run([ORDERLINT, "--format=json"], cwd=folder, capture_output=True)
    if done.returncode not in (0, 1):
        raise SystemExit(f"orderlint ended with {done.returncode} in {folder}: {done.stderr!r}")
    report = json.loads(done.stdout)
    codes = Counter(found["code"] for found in report["diagnostics"])
    return Verdict(report["summary"]["templates"], report["summary"]["rules"], codes)
