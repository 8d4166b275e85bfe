"""What ten times the work costs."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import inputs
from .measure import ORDERLINT, Cost, measure, verdict
from .table import heading, row


@dataclass(frozen=True)
class Work:
    name: str
    size: int
    make: Callable[[int], inputs.Files]
    arguments: str = ""


def misspelled(size: int) -> inputs.Files:
    return inputs.chain(size, prefix="stpe")


def with_typos(size: int) -> inputs.Files:
    more = inputs.script("checkout")
    more += inputs.order([inputs.rule(["coder_script.step_0"], ["coder_script.chekout"])], "first")
    return {name: text + more for name, text in inputs.templates(size).items()}


WORK = [
    Work("scripts in a chain", 500, inputs.chain),
    Work("scripts in a ring", 500, lambda size: inputs.chain(size, closed=True)),
    Work("scripts, every selector misspelled", 500, misspelled),
    Work("templates", 200, inputs.templates),
    Work("edges", 10_000, inputs.edges),
    Work("scripts that race", 500, inputs.racing, "--advice"),
    Work("optional scripts", 10, inputs.optional, "--advice"),
    Work("scripts in a chain", 500, inputs.chain, "graph"),
    Work("recorded scripts", 500, inputs.recorded, "timeline timings.json"),
    Work("templates", 50, inputs.templates, "--since HEAD"),
    Work("templates with a typo", 200, with_typos, "--fix"),
    Work("scripts, a tenth of their waits lost", 500, inputs.revisions, "compare old new"),
    Work("templates that changed", 200, inputs.changed_templates, "compare old new"),
]


def run(scratch: Path) -> None:
    heading("Work", "Small", "10 times larger", "Time", "Memory", "Result of the larger")
    for index, work in enumerate(WORK):
        sizes = (work.size, work.size * 10)
        folders = [inputs.write(scratch / f"{index}-{size}", work.make(size)) for size in sizes]
        if "--since" in work.arguments:
            for folder in folders:
                inputs.commit(folder)
        small, large = (cost(folder, work.arguments.split()) for folder in folders)

        name = f"{work.size:,} {work.name}" + (f", `{work.arguments}`" if work.arguments else "")
        ratios = (large.seconds / small.seconds, large.megabytes / small.megabytes)
        result = verdict(folders[1], work.arguments.split())
        row(name, small, large, *(f"{ratio:.1f}x" for ratio in ratios), result)


def cost(folder: Path, arguments: list[str]) -> Cost:
    if "--fix" not in arguments:
        return measure(folder, [ORDERLINT, *arguments], 15)

    # Each run needs the typos back.
    restore = "sed -i s/script[.]checkout/script.chekout/ */main.tf"
    return measure(folder, [ORDERLINT, *arguments], 7, shlex.join(["sh", "-c", restore]))
