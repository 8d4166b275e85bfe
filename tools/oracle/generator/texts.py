"""The text of scripts, and the other arguments of Coder's resources, which now and then fail."""

from pathlib import Path

from ..units import MARK
from .dice import Dice
from .hcl import Block
from .rules import Node


class TextWriter:
    """`nodes` are the scripts and calls written so far, which later ones may refer to."""

    def __init__(self, dice: Dice, folder: Path, conditions: list[str], nodes: list[Node]) -> None:
        self.dice = dice
        self.folder = folder
        self.conditions = conditions
        self.nodes = nodes

    def expression(self, name: str) -> str:
        """A string. `name` is unique in the module."""
        dice = self.dice
        counted = [node for node in self.nodes if node.repetition == "count"]
        condition = dice.choice(self.conditions)
        if counted and dice.chance(0.4):
            return self.reference(dice.choice(counted))
        if dice.chance(0.3):
            return self.from_file(name, condition)

        sound = [
            '"cd $${HOME} && echo $USER"',
            f'"echo ${{{condition} ? "on" : "off"}}"',
            f'"%{{if {condition}}}make%{{else}}true%{{endif}}"',
            f'try({{ a = "x" }}[{condition} ? "a" : "b"], "y")',
            f'{condition} ? "x" : join(" ", try(tolist(false ? {{ a = 1 }} : null), []))',
            f'format("sleep %d", {condition} ? 1 : 2)',
        ]
        failing = [
            '"cd ${HOME}"',
            f'{{ a = "x" }}[{condition} ? "a" : "b"]',
            f'"echo ${{{condition} ? "on" : null}}"',
            f'"sleep ${{tonumber({condition} ? "1" : "soon")}}"',
            f'{condition} ? "x" : file("${{path.module}}/absent.sh")',
            f'"echo ${{regex("^a", {condition} ? "a" : "b")}}"',
        ]
        return dice.choice(failing if dice.fault(5) else sound)

    def reference(self, node: Node) -> str:
        """An attribute of something that may have no instance."""
        attribute = "selector" if node.is_module else "display_name"
        first = f"{node.address}[0].{attribute}"
        if "0" in node.keys or self.dice.fault(6):
            return f'"echo ${{{first}}}"'
        guarded = [
            f'try({first}, "none")',
            f'length({node.address}) > 0 ? {first} : "none"',
            f'"echo ${{join(" ", {node.address}[*].{attribute})}}"',
        ]
        return self.dice.choice(guarded)

    def from_file(self, name: str, condition: str) -> str:
        dice = self.dice
        sound = ["echo $${HOME}", "echo $${ROWS:-100}", "%{ if ON }echo ${PORT}%{ endif }"]
        failing = ["cd ${HOME}", "echo ${ROWS:-100}", "%{ if ON }echo ${PORT.a}%{ endif }"]
        line = dice.choice(failing if dice.fault(6) else sound)

        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"{name}.sh").write_text(f"#!/bin/bash\n{line}\n")
        values = f"{{ PORT = 80, ON = {condition} }}"
        return f'templatefile("${{path.module}}/{name}.sh", {values})'

    def other_resources(self, agent: str, slug: str) -> list[Block]:
        dice = self.dice
        if not dice.chance(0.35):
            return []

        arguments = {"agent_id": agent}
        if dice.chance(0.4):
            arguments["count"] = f"{dice.choice(self.conditions)} ? 1 : 0"
        if dice.chance(0.5):
            setting = {"name": '"MORE"', "value": self.expression("env")}
            return [Block("resource coder_env more", arguments | setting)]

        check = {"url": self.expression("health"), "interval": "5", "threshold": "3"}
        app = {"slug": slug, "url": self.expression("app")}
        return [Block("resource coder_app more", arguments | app, [Block("healthcheck", check)])]

    def sync_scripts(self, agent: str) -> list[Block]:
        """Scripts that each wait for the unit of the one before, unless a fault says otherwise."""
        dice, blocks = self.dice, []
        units = ["clone", "deps", "serve"][: dice.randint(2, 3)]
        for index, unit in enumerate(units):
            wanted = units[index - 1] if index or dice.fault(3) else None
            arguments = {"agent_id": agent, "display_name": f'"{unit}"', "run_on_start": "true"}
            if dice.chance(0.5) if unit == units[-1] else dice.fault(4):
                arguments["count"] = f"{dice.choice(self.conditions)} ? 1 : 0"

            lines = "\n".join([MARK, *self.sync_lines(unit, wanted)])
            arguments["script"] = f"<<-EOT\n{lines}\nEOT"
            blocks.append(Block(f"resource coder_script {unit}", arguments))
        return blocks

    def sync_lines(self, unit: str, wanted: str | None) -> list[str]:
        dice = self.dice
        holds = f'[ "${{tobool({dice.choice(self.conditions)})}}" = true ]'
        start, complete = (f"coder exp sync {verb} {unit}" for verb in ("start", "complete"))

        want = f"coder exp sync want {unit} {wanted}{'s' if dice.fault(2) else ''}"
        wants = [dice.choice([want, want, f"if {holds}; then {want}; fi"])] if wanted else []
        sound = [
            [start, complete],
            [f"trap '{complete}' EXIT", start, f"{holds} && exit 0", "true"],
            [start, f"if {holds}; then {complete}; else {complete}; fi"],
        ]
        failing = [
            [start, f"if {holds}; then {complete}; fi"],
            [start, f"{holds} && exit 0", complete],
            [f"trap '{complete}' INT TERM", start],
        ]
        return wants + dice.choice(failing if dice.fault(4) else sound)
