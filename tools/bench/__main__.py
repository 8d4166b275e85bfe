"""Times orderlint beside tflint, ShellCheck and terraform fmt, and prints Markdown tables."""

import argparse
import os
import platform
import re
import tempfile
from pathlib import Path

from . import bounds, build, editor, inputs, real, scaling, sweep

PARTS = ["real", "editor", "scaling", "bounds", "sweep", "build"]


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
        # What the user has fetched would change the work.
        os.environ["ORDERLINT_CACHE_DIR"] = str(scratch / "cache")

        repository = scratch / "repository"
        templates = inputs.with_rules(arguments.repository, repository)
        if not templates:
            parser.error(f"no main.tf in {arguments.repository} declares a coder_agent")
        template = next((t for t in templates if t.name == arguments.template), templates[0])

        if "real" in parts:
            real.run(repository, template, scratch)
        if "editor" in parts:
            editor.run(repository, template, scratch)
        if "scaling" in parts:
            scaling.run(scratch)
        if "bounds" in parts:
            bounds.run(scratch)
        if "sweep" in parts:
            sweep.run(scratch)
        if "build" in parts:
            build.run(scratch)


main()
