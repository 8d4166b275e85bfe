"""Times orderlint beside tflint and terraform fmt, and prints Markdown tables."""

import argparse
import os
import platform
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import editor, hostile, inputs
from .measure import ORDERLINT, measure, verdict

PARTS = ["real", "editor", "scaling", "hostile"]
THIRTY_BOXES = Path(__file__).resolve().parents[2] / "testdata/cases/explore/thirty-boxes"
SCALING: list[tuple[str, int, Callable[[int], inputs.Files]]] = [
    ("scripts in a chain", 500, inputs.chain),
    ("scripts in a ring", 500, lambda size: inputs.chain(size, closed=True)),
    ("scripts, every selector misspelled", 500, lambda size: inputs.chain(size, prefix="stpe")),
    ("templates", 100, inputs.templates),
    ("edges", 10_000, inputs.edges),
]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def real(repository: Path, template: Path) -> None:
    heading("Work", "orderlint", "tflint", "`terraform fmt -check`", "`cat`", "Against tflint")
    for folder, runs, slow_runs in ((template, 300, 15), (repository, 50, 2)):
        found = verdict(folder)
        files = [str(path.relative_to(folder)) for path in folder.rglob("*.tf")]
        ours = measure(folder, [ORDERLINT], runs)
        cat = measure(folder, ["cat", *files], runs)
        is_whole = folder == repository
        tflint = measure(folder, ["tflint", *["--recursive"] * is_whole], slow_runs)
        fmt = measure(folder, ["terraform", "fmt", "-check", *["-recursive"] * is_whole], slow_runs)
        name = "The repository" if is_whole else f"`{folder.name}`"
        work = f"{name} (files: {len(files)}, rules: {found.rules}; {found})"
        row(work, ours, tflint.time, fmt.time, cat.time, f"{tflint.seconds / ours.seconds:.0f}x")
    boxes = measure(THIRTY_BOXES, [ORDERLINT], 100)
    row(f"`thirty-boxes` ({verdict(THIRTY_BOXES)})", boxes, "", "", "", "")


def edits(repository: Path, template: Path) -> None:
    times = editor.latencies(repository, template)
    heading("Edit to diagnostics", "Median", "95%", "Slowest")
    picked = (times[len(times) // 2], times[len(times) * 95 // 100], times[-1])
    row(f"{len(times)} edits of `{template.name}`", *(f"{t * 1000:.1f} ms" for t in picked))


def scaling(scratch: Path) -> None:
    heading("Work", "Small", "10 times larger", "Time", "Memory", "Result of the larger")
    for index, (name, size, make) in enumerate(SCALING):
        folders = [inputs.write(scratch / f"{index}-{n}", make(n)) for n in (size, size * 10)]
        small, large = (measure(folder, [ORDERLINT], 30) for folder in folders)
        ratios = (large.seconds / small.seconds, large.megabytes / small.megabytes)
        row(f"{size:,} {name}", small, large, *(f"{r:.1f}x" for r in ratios), verdict(folders[1]))


def attacks(scratch: Path) -> None:
    heading("Input", "Cost", "Result")
    for index, (name, source) in enumerate(hostile.INPUTS.items()):
        folder = scratch / f"hostile-{index}"
        if callable(source):
            source(folder)
        else:
            inputs.write(folder, source)
        row(name, measure(folder, [ORDERLINT], 3), verdict(folder))


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/bench/run", description=__doc__)
    parser.add_argument("repository", type=Path, help="a repository of Coder templates")
    parser.add_argument("--template", default="docker", help="the folder name of the one template")
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    arguments = parser.parse_args()
    parts = arguments.only or PARTS
    print(hardware())
    with tempfile.TemporaryDirectory(prefix="bench") as name:
        scratch = Path(name).resolve()
        repository = scratch / "repository"
        templates = inputs.with_rules(arguments.repository, repository)
        if not templates:
            parser.error(f"no main.tf in {arguments.repository} declares a coder_agent")
        template = next((t for t in templates if t.name == arguments.template), templates[0])
        if "real" in parts:
            real(repository, template)
        if "editor" in parts:
            edits(repository, template)
        if "scaling" in parts:
            scaling(scratch)
        if "hostile" in parts:
            attacks(scratch)


main()
