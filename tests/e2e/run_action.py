"""Runs a composite action's scripts as GitHub would with an empty cache.

Usage: run_action.py ACTION_FOLDER TEMP_FOLDER [INPUT=VALUE]...
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

folder, temp, *given = sys.argv[1:]
action = yaml.safe_load(Path(folder, "action.yml").read_text())
context = {f"inputs.{name}": spec["default"] for name, spec in action["inputs"].items()}
context["steps.cache.outputs.cache-hit"] = ""
for pair in given:
    name, value = f"inputs.{pair}".split("=", 1)
    assert name in context, f"the action has no {name}"
    context[name] = value


def expand(text):
    return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: context[match[1]], text)


def holds(comparison):
    name, operator, value = re.fullmatch(r"(\S+) (==|!=) '(.*)'", comparison).groups()
    return (context[name] == value) == (operator == "==")


runner = {
    "GITHUB_ACTION_PATH": folder,
    "GITHUB_OUTPUT": f"{temp}/output",
    "GITHUB_STEP_SUMMARY": f"{temp}/summary",
    "RUNNER_TEMP": temp,
    "RUNNER_OS": "Linux",
    "RUNNER_ARCH": "X64",
}
for step in action["runs"]["steps"]:
    if "run" not in step or ("if" in step and not all(map(holds, step["if"].split(" && ")))):
        continue
    assert "${{" not in step["run"], "a script must get its values through env"
    env = {name: expand(value) for name, value in step.get("env", {}).items()}
    status = subprocess.call(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=expand(step.get("working-directory", ".")),
        env=os.environ | runner | env,
    )
    if status:
        sys.exit(status)
