"""Just enough HCL to write blocks, and to split one between a file and an override file."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Block:
    """`header` is the type and the labels, with spaces between. `arguments` are expressions."""

    header: str
    arguments: dict[str, str] = field(default_factory=dict)
    blocks: list["Block"] = field(default_factory=list)

    def __str__(self) -> str:
        kind, *labels = self.header.split()
        lines = [f"{name} = {value}" for name, value in self.arguments.items()]
        body = "".join(f"\n{line}" for line in [*lines, *self.blocks]).replace("\n", "\n  ")
        return " ".join([kind, *map(json.dumps, labels), f"{{{body}\n}}" if body else "{}"])


def write(path: Path, blocks: list[Block]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n\n".join(map(str, blocks)) + "\n")


def write_json(path: Path, blocks: list[Block]) -> None:
    """For blocks that have arguments only."""
    document: dict[str, Any] = {}
    for block in blocks:
        body = document
        for word in block.header.split():
            body = body.setdefault(word, {})
        body.update({name: f"${{{value}}}" for name, value in block.arguments.items()})
    path.write_text(json.dumps(document, indent=2) + "\n")
