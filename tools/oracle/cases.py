"""Writes the `builds` of cases' expected.json files."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .build import open_template
from .generator import generate

Json = dict[str, Any]


def dump(value: Any, indent: str = "") -> str:
    """JSON with one script, dependency or diagnostic a line."""
    flat = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, list | dict) or "{" not in flat[1:] or "address" in value:
        return flat
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + dump(v, inner) for v in value) + f"\n{indent}]"
    fields = ",\n".join(f'{inner}"{k}": {dump(v, inner)}' for k, v in value.items())
    return f"{{\n{fields}\n{indent}}}"


def record(case: Path, builds: list[list[str]], root: str = ".") -> list[Json]:
    """Each build's verdict. A rejected build keeps only its codes."""
    with open_template(case, root) as template:
        verdicts = [template.verdict(args) for args in builds]
    return [
        {"args": args, **({"errors": v.errors} if v.errors else asdict(v))}
        for args, v in zip(builds, verdicts, strict=True)
    ]


def find(folders: list[Path]) -> list[Path]:
    return sorted(path.parent for folder in folders for path in folder.rglob("expected.json"))


def refresh(case: Path) -> bool:
    """Asks again about the builds that a case lists. Returns whether any verdict changed."""
    path = case / "expected.json"
    expected = json.loads(path.read_text(encoding="utf-8"))
    before = expected.get("builds", [])
    after = record(case, [build["args"] for build in before], expected.get("root", "."))
    if after != before:
        path.write_text(dump(expected | {"builds": after}) + "\n", encoding="utf-8")
    return bool(after != before)


def random_case(out: Path, seed: int) -> Path:
    return out / f"seed-{seed}"


def write_random(out: Path, seed: int) -> Path:
    """Writes a random template and Terraform's verdicts on it. expected.json comes last."""
    case = random_case(out, seed)
    shutil.rmtree(case, ignore_errors=True)
    inputs = generate(seed, case)
    expected = {
        "about": f"Random template {seed}.",
        "imports": inputs.imports(),
        "builds": record(case, inputs.builds()),
    }
    (case / "expected.json").write_text(dump(expected) + "\n", encoding="utf-8")
    return case
