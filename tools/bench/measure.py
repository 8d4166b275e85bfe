"""Time and memory of a command, by hyperfine."""

import json
import os
import shlex
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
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


def measure(folder: Path, command: list[str], runs: int, prepare: str = "") -> Cost:
    with tempfile.NamedTemporaryFile() as results:
        options = [
            "--shell=none",
            "--ignore-failure",
            "--style=none",
            f"--warmup={min(runs - 1, 1)}",
        ]
        options += [f"--runs={runs}", f"--export-json={results.name}"]
        if prepare:
            options.append(f"--prepare={prepare}")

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
    summary: str
    rules: int = 0

    def __str__(self) -> str:
        return self.summary


def verdict(folder: Path, arguments: Sequence[str] = ()) -> Verdict:
    """What orderlint says of a folder, so that a fast run is known to have done the work."""
    has_json = "why" not in arguments and "--diff" not in arguments
    command = [ORDERLINT, *arguments, *(["--format=json"] if has_json else [])]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)

    if done.returncode not in (0, 1, 2):
        raise SystemExit(f"orderlint ended with {done.returncode} in {folder}: {done.stderr}")
    if done.returncode == 2:
        return Verdict(summary=f"refused: {done.stderr.splitlines()[-1].removeprefix('error: ')}")
    if not has_json:
        return Verdict(summary=f"{len(done.stdout.splitlines()):,} lines of output")

    report = json.loads(done.stdout)
    if "changes" in report:
        counts = f"changes: {len(report['changes']):,}, not compared: {len(report['gaps']):,}"
        return Verdict(summary=counts)
    if "agents" in report:
        return Verdict(summary=f"scripts: {len(report['agents'][0]['scripts']):,}")
    if "scripts" in report:
        return Verdict(summary=f"dependencies: {len(report['dependencies']):,}")

    codes = Counter(found["code"] for found in report["diagnostics"])
    named = [f"`{code}`" + (f" ({n:,})" if n > 1 else "") for code, n in codes.items()]
    return Verdict(", ".join(named) or "no problems", report["summary"]["rules"])
