"""Real templates, beside the tools that people already run."""

import re
import textwrap
from pathlib import Path
from statistics import median

from .measure import ORDERLINT, Cost, measure, verdict
from .table import heading, row

ROUNDS = 3
HEREDOC = re.compile(r"script\s*=\s*<<-?(\w+)\n(.*?)\n\s*\1$", re.S | re.M)


def run(repository: Path, template: Path, scratch: Path) -> None:
    compare(template, scripts(template, scratch / "template-scripts"), is_whole=False)
    compare(repository, scripts(repository, scratch / "all-scripts"), is_whole=True)


def scripts(folder: Path, copies: Path) -> list[str]:
    """The scripts that stand in heredocs, and the files that `.tf` files beside them name."""
    texts: list[str] = []
    for source in sorted(folder.rglob("*.tf")):
        text = source.read_text()
        texts += (textwrap.dedent(found[2]) for found in HEREDOC.finditer(text))
        files = sorted(source.parent.rglob("*.sh*"))
        texts += (path.read_text() for path in files if f'/{path.name}"' in text)

    copies.mkdir()
    for index, text in enumerate(texts):
        (copies / f"{index}.sh").write_text(text.replace("$${", "${"))
    return [str(path) for path in sorted(copies.iterdir())]


def compare(folder: Path, shell_files: list[str], is_whole: bool) -> None:
    files = [str(path.relative_to(folder)) for path in folder.rglob("*.tf")]
    runs, slow_runs = (60, 1) if is_whole else (400, 15)
    commands = {
        "orderlint": ([ORDERLINT], runs),
        "orderlint `--advice`": ([ORDERLINT, "--advice"], runs),
        "`cat`": (["cat", *files], runs),
        "`terraform fmt -check`": (["terraform", "fmt", "-check", "-recursive"], slow_runs),
        "tflint": (["tflint", "--recursive"] if is_whole else ["tflint"], slow_runs),
        f"ShellCheck (scripts: {len(shell_files)})": (["shellcheck", *shell_files], slow_runs),
    }

    # The commands take turns, so that a slow minute of the machine falls on all of them.
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, (command, count) in commands.items():
            costs[name].append(measure(folder, command, count))

    found = verdict(folder)
    work = "The repository" if is_whole else f"`{folder.name}`"
    heading(
        f"{work} (files: {len(files)}, rules: {found.rules}; {found})",
        "Time",
        "Times orderlint's, in each round",
    )
    for name, own in costs.items():
        middle = Cost(median(cost.seconds for cost in own), max(cost.megabytes for cost in own))
        pairs = zip(own, costs["orderlint"], strict=True)
        ratios = ", ".join(ratio(cost.seconds / ours.seconds) for cost, ours in pairs)
        row(name, *((middle, "") if name == "orderlint" else (middle.time, ratios)))


def ratio(value: float) -> str:
    return f"{value:.0f}" if value >= 10 else f"{value:.2f}"
