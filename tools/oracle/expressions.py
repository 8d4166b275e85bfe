"""Records what Terraform makes of each expression under testdata/expressions."""

import json
import re
import shutil
import tempfile
from decimal import Decimal
from pathlib import Path
from typing import Any

from . import terraform

# An expression of one line or more, its answer, and its answer in a file with CRLF line ends.
ENTRY = re.compile(
    r"^(?P<source>[^\n].*?)\n(?P<arrow>[=?!]>)[^\n]*\n(?:crlf> [^\n]*\n)?", re.MULTILINE | re.DOTALL
)


def render(value: Any, kind: Any) -> str:
    """A value like JSON, with `list`, `set` or `map` before what is no tuple or object."""
    if isinstance(value, Decimal):
        return f"{value:f}"
    if value is None or isinstance(kind, str):
        return json.dumps(value, ensure_ascii=False)
    shape, inner = kind[:2]
    if shape == "tuple":
        return f"[{', '.join(map(render, value, inner))}]"
    if shape in ("list", "set"):
        return f"{shape}[{', '.join(render(item, inner) for item in value)}]"
    fields = ", ".join(
        f"{render(key, 'string')}: {render(item, inner if shape == 'map' else inner[key])}"
        for key, item in sorted(value.items())
    )
    return f"{'map' if shape == 'map' else ''}{{{fields}}}"


def evaluate(module: Path, sources: list[str]) -> dict[str, str]:
    """Gives each expression a file, and drops the files that fail until the rest apply."""
    answers: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(shutil.copytree(module, Path(scratch, "module")))
        names = {f"e{index}": source for index, source in enumerate(sources)}
        for name, source in names.items():
            # The tuple keeps a null, which Terraform would leave out of its state.
            output = f'output "{name}" {{\nsensitive = true\nvalue = [local.{name}]\n}}\n'
            (work / f"{name}.tf").write_bytes(f"{output}locals {{\n{name} = {source}}}\n".encode())
        while (done := terraform.run(work, "apply", "-auto-approve", "-json")).returncode:
            events = [json.loads(line) for line in done.stdout.split("\n") if line]
            problems = [event["diagnostic"] for event in events if event["@level"] == "error"]
            files = {problem.get("range", {}).get("filename", "") for problem in problems}
            failed = {Path(file).stem for file in files} & names.keys()
            if not failed:
                raise RuntimeError(f"no expression explains this failure: {problems} {done.stderr}")
            for name in failed:
                answers[names[name]] = "error"
                (work / f"{name}.tf").unlink()
        state = (work / "terraform.tfstate").read_text(encoding="utf-8")
    outputs = json.loads(state, parse_int=Decimal, parse_float=Decimal)["outputs"]
    for name, saved in outputs.items():
        answers[names[name]] = render(saved["value"][0], saved["type"][1][0])
    return answers


def spellings(source: str) -> list[str]:
    plain = source + "\n"
    return [plain, plain.replace("\n", "\r\n")] if "\n" in source else [plain]


def refresh(path: Path) -> int:
    """Rewrites the answers in one file. Returns how many expressions it has."""
    text = path.read_text(encoding="utf-8")
    sources = [entry["source"] for entry in ENTRY.finditer(text)]
    answers = evaluate(path.with_name("module"), [s for one in sources for s in spellings(one)])

    def answered(entry: re.Match[str]) -> str:
        plain, *others = (answers[spelling] for spelling in spellings(entry["source"]))
        crlf = "".join(f"crlf> {other}\n" for other in others if other != plain)
        return f"{entry['source']}\n{entry['arrow']} {plain}\n{crlf}"

    path.write_text(ENTRY.sub(answered, text), encoding="utf-8")
    return len(sources)
