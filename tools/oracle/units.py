"""Whether the sync units of a random template stall. Real bash says which calls a script makes."""

import graphlib
import subprocess
import textwrap
from collections import defaultdict

# The generator's scripts start with these lines, and no other script is ever run.
MARK = "#!/bin/bash\n# Written by the oracle's generator."
STAND_IN = 'coder() { echo "${*:3}"; }\n'


def calls(text: object) -> list[list[str]]:
    """The verb and the units of each `coder exp sync` that the script runs."""
    if not isinstance(text, str) or not textwrap.dedent(text).startswith(MARK):
        return []
    done = subprocess.run(
        ["bash", "-c", STAND_IN + text], capture_output=True, text=True, check=False, timeout=20
    )
    return [line.split() for line in done.stdout.splitlines()]


def stalls(made: dict[str, list[list[str]]]) -> bool:
    """`made` has the calls of each script. All are on one agent, and complete only as they end."""
    completers = {
        call[1]: script for script, own in made.items() for call in own if call[0] == "complete"
    }
    waits = defaultdict(list)
    for script, own in made.items():
        for unit in (unit for call in own if call[0] == "want" for unit in call[2:]):
            if unit not in completers:
                return True
            waits[script].append(completers[unit])

    try:
        graphlib.TopologicalSorter(waits).prepare()
    except graphlib.CycleError:
        return True
    return False
