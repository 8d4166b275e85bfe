"""Compares a linter binary with Terraform on one random template."""

import json
from dataclasses import dataclass
from pathlib import Path

from . import conformance
from .build import open_template
from .cases import write_random


@dataclass
class Comparison:
    case: Path
    builds: int
    refused: int
    # The default start passes, so Coder's import would let the template's fault through.
    has_hidden_fault: bool
    disagreement: str | None


def confirm_witnesses(case: Path, found: list[conformance.Json]) -> None:
    """Terraform must refuse the very build that each error names, and allow its values."""
    with open_template(case) as template:
        for error in (d for d in found if d["severity"] == "error"):
            args = conformance.witness(error["when"]) if error["when"] else []
            errors = template.verdict(args).errors
            if not errors or "forbidden-value" in errors:
                raise conformance.Wrong(f"{error['code']} in {args}: the oracle gives {errors}")


def compare(binary: str, out: Path, seed: int) -> Comparison:
    case = write_random(out, seed)
    builds = json.loads((case / "expected.json").read_text(encoding="utf-8"))["builds"]
    refused = sum(bool(build["errors"]) for build in builds)
    result = Comparison(case, len(builds), refused, refused > 0 and not builds[0]["errors"], None)
    try:
        confirm_witnesses(case, conformance.judge(binary, case))
    except conformance.Wrong as wrong:
        result.disagreement = str(wrong)
    return result
