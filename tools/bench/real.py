"""Real templates, beside the first release and the tools that people already run."""

from pathlib import Path
from statistics import median

from .measure import BASELINE, ORDERLINT, Cost, measure, verdict
from .table import heading, row

ROUNDS = 3
THIRTY_BOXES = Path(__file__).resolve().parents[2] / "testdata/cases/explore/thirty-boxes"


def run(repository: Path, template: Path) -> None:
    compare(template, is_whole=False)
    compare(repository, is_whole=True)

    heading("Work", "orderlint", "First release")
    costs = (measure(THIRTY_BOXES, [binary], 100) for binary in (ORDERLINT, BASELINE))
    row(f"`thirty-boxes` ({verdict(THIRTY_BOXES)})", *costs)


def compare(folder: Path, is_whole: bool) -> None:
    files = [str(path.relative_to(folder)) for path in folder.rglob("*.tf")]
    runs, slow_runs = (60, 1) if is_whole else (400, 15)
    commands = {
        "orderlint": ([ORDERLINT], runs),
        "orderlint `--advice`": ([ORDERLINT, "--advice"], runs),
        "The first release": ([BASELINE], runs),
        "`cat`": (["cat", *files], runs),
        "`terraform fmt -check`": (["terraform", "fmt", "-check", "-recursive"], slow_runs),
        "tflint": (["tflint", "--recursive"] if is_whole else ["tflint"], slow_runs),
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
