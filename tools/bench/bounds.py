"""Input that must end clearly within 2 s and 500 MB, whichever command is given it."""

import json
from pathlib import Path

from . import hostile, inputs
from .inputs import AGENT, Files, order, rule, script
from .measure import ORDERLINT, measure, verdict
from .table import heading, row

COSTLY = Path(__file__).resolve().parents[2] / "testdata/costly"
REWRITE = "--advice --diff --unsafe-fixes"


def long_key() -> Files:
    one = script("one", f'for_each = toset(["{"k" * 1_000_000}"])')
    waits = order([rule(["coder_script.many"], ["coder_script.one"])])
    return {"main.tf": AGENT + one + script("many", "count = 3000") + waits}


def wrong_selectors() -> Files:
    stem = "a_long_name_" * 8
    scripts = "".join(script(f"{stem}{n:03}") for n in range(100))
    wrong = [f"coder_script.{stem}x{n:04}" for n in range(3000)]
    return {"main.tf": AGENT + scripts + order([rule([f"coder_script.{stem}000"], wrong)])}


def many_excludes() -> Files:
    patterns = json.dumps([f"**/old-{n}-*/*.tf" for n in range(200_000)])
    return inputs.templates(20) | {".orderlint.toml": f"exclude = {patterns}\n"}


def long_script() -> Files:
    """One script that needs what another makes, on each of its lines."""
    lines = "".join(f"cat ~/shop/part-{n} | tee -a ~/log-{n}\n" for n in range(26_000))
    clone = script("clone", text="git clone https://example.com/shop.git ~/shop")
    long = script("long").replace('"true"', 'file("long.sh")')
    return {"main.tf": AGENT + clone + long, "long.sh": lines}


def long_sync_script() -> Files:
    files = long_script()
    calls = "coder exp sync want long clone\ncoder exp sync start long\n"
    return inputs.as_revisions(files, files | {"long.sh": calls + files["long.sh"]})


TWO_BLOCKS = {"main.tf": AGENT + script("a", "count = 20000") + script("b", "count = 20000")}

COMMANDS: list[tuple[str, Files, str]] = [
    ("Two scripts of 20,000 instances", TWO_BLOCKS, "why a b"),
    ("A 1 MB key with 3,000 dependents", long_key(), "graph"),
    ("3,000 wrong selectors among 100 long names", wrong_selectors(), ""),
    ("200,000 `exclude` patterns", many_excludes(), ""),
    ("5,000 scripts that race", inputs.racing(5000), "--advice"),
    ("5,000 scripts that race", inputs.racing(5000), REWRITE),
    ("5,000 scripts in a chain of sync calls", inputs.sync_chain(5000), REWRITE),
    ("5,000 scripts whose order is reversed", inputs.reversed_chain(5000), "compare old new"),
    ("A 1 MB script", long_script(), "--advice"),
    ("A 1 MB script", long_script(), REWRITE),
    ("A 1 MB script", long_sync_script(), "compare old new"),
]


def run(scratch: Path) -> None:
    heading("Input", "Cost", "Result")
    for index, (name, source) in enumerate(hostile.INPUTS.items()):
        folder = scratch / f"hostile-{index}"
        if callable(source):
            source(folder)
        else:
            inputs.write(folder, source)
        show(name, folder, [])

    for folder in sorted(COSTLY.iterdir()):
        show(f"`costly/{folder.name}`", folder, [])

    for index, (name, files, arguments) in enumerate(COMMANDS):
        folder = inputs.write(scratch / f"command-{index}", files)
        show(f"{name}, `{arguments}`" if arguments else name, folder, arguments.split())


def show(name: str, folder: Path, arguments: list[str]) -> None:
    row(name, measure(folder, [ORDERLINT, *arguments], 2), verdict(folder, arguments))
