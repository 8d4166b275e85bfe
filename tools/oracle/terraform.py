"""Runs the real Terraform binary, with no user configuration and no network."""

import functools
import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

BINARY = os.environ.get("TERRAFORM", "terraform")
SETTINGS = {
    "TF_CLI_CONFIG_FILE": os.devnull,
    "CHECKPOINT_DISABLE": "1",
    # Each run is short, so collecting garbage and spinning up threads only waste time.
    "GOGC": "off",
    "GOMEMLIMIT": "1GiB",
    "GOMAXPROCS": "1",
}


def run(
    folder: Path, *words: str, env: Mapping[str, str] | None = None, given: str = ""
) -> subprocess.CompletedProcess[str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    return subprocess.run(
        [BINARY, *words],
        cwd=folder,
        env={**inherited, **SETTINGS, **(env or {})},
        input=given,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


@functools.cache
def version() -> str:
    return str(json.loads(run(Path.cwd(), "version", "-json").stdout)["terraform_version"])
