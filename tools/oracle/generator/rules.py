"""Random `coder_script_order` data sources over the scripts and module calls of one module."""

import json
from dataclasses import dataclass, field

from .dice import Dice
from .hcl import Block

AFTER_APPLY = [
    "length(compact([coder_agent.main.id])) > 0",
    'upper(coder_agent.main.id) != "X"',
    'contains([coder_agent.main.token], "x")',
    'length(split("-", coder_agent.main.id)) > 1',
    'jsonencode([coder_agent.main.id]) != "[1]"',
    'element(sort([coder_agent.main.id, "z"]), 0) != "x"',
    'lookup({ a = coder_agent.main.id }, "a") != "x"',
]


@dataclass
class Node:
    """A script or a module call, as a rule can name it."""

    address: str
    phases: set[str]
    runtime: int
    # "count", "for_each" or "".
    repetition: str = ""
    # Keys that exist in every start, and keys that exist in only some.
    keys: list[str] = field(default_factory=list)
    shaky_keys: list[str] = field(default_factory=list)

    @property
    def is_module(self) -> bool:
        return self.address.startswith("module.")


class RuleWriter:
    """Rules follow the order of `nodes`, so only a deliberate fault makes a cycle."""

    def __init__(self, dice: Dice, nodes: list[Node], conditions: list[str]) -> None:
        self.dice = dice
        self.nodes = nodes
        self.conditions = conditions

    def condition(self) -> str:
        return self.dice.choice(self.conditions)

    def selector(self, node: Node) -> str:
        dice, text = self.dice, node.address
        if dice.fault(0.4):
            wrong = [f"{text}x", f"{text}[7]", f"{text}.id", f"data.{text}", f"{text} x", ""]
            return f'{self.condition()} ? "{text}" : "{dice.choice(wrong)}"'
        if node.is_module:
            if not node.repetition and dice.chance(0.3):
                return f"{text}.selector"
        elif node.repetition == "count" and dice.fault(2):
            return f'"coder_script.${{{text}[0].display_name}}"'
        elif keys := node.shaky_keys if dice.fault(6) else node.keys * dice.randint(0, 1):
            key = dice.choice(keys)
            if key.startswith('"') and dice.chance(0.5):
                return f'format("{text}[%q]", {key})'
            text += f"[{key}]"
        head, _, tail = text.partition(".")
        joined = f'join(".", [{json.dumps(head)}, {json.dumps(tail)}])'
        return joined if dice.chance(0.15) else json.dumps(text)

    def side(self, nodes: list[Node]) -> str:
        dice, first = self.dice, nodes[0]
        items = [self.selector(node) for node in nodes]
        plain = f"[{', '.join(items)}]"
        if first.repetition and not first.is_module and dice.chance(0.3):
            each = f'[for k, _ in {first.address} : "{first.address}[${{jsonencode(k)}}]"]'
            return each if dice.fault(10) else f"coalescelist({each}, {plain})"
        computed = [
            f"distinct(concat({plain}, [{items[0]}]))",
            f"[for s in {plain} : s]",
            f"flatten([{plain}, []])",
            f'compact([{", ".join(items)}, {self.condition()} ? ({items[0]}) : ""])',
            f"{self.condition()} ? {plain} : [{items[-1]}]",
        ]
        return dice.choice([plain] * 4 + computed)

    def rules(self) -> list[Block]:
        """A rule, perhaps with its reverse; or nothing, where too few nodes fit together."""
        dice = self.dice
        lead = dice.choice(self.nodes)
        phase = dice.choice(sorted(lead.phases))
        pool = [
            node
            for node in self.nodes
            if (phase in node.phases and node.runtime == lead.runtime) or dice.fault(0.4)
        ]
        if len(pool) < 2:
            return []
        picked = sorted(dice.sample(pool, min(len(pool), dice.randint(2, 3))), key=pool.index)
        cut = dice.randint(1, len(picked) - 1)
        after, run = picked[:cut], picked[cut:] + (picked[:1] if dice.fault(0.3) else [])
        arguments = {"run": self.side(run), "after": self.side(after)}
        usual, other = ('"completion"', "null") if phase == "stop" else ("null", '"completion"')
        if dice.fault(2):
            other = dice.choice([other, other, other, '"always"'])
            arguments["requires"] = f"{self.condition()} ? {usual} : {other}"
        elif phase == "stop":
            arguments["requires"] = usual
        if dice.chance(0.3) or (all(node.is_module for node in picked) and not dice.fault(5)):
            arguments["phase"] = f'"{phase}"'
        reverse = arguments | {"run": arguments["after"], "after": arguments["run"]}
        condition = self.condition()
        if dice.fault(2):
            return [dynamic(condition, arguments), dynamic(self.condition(), reverse)]
        if dice.chance(0.06):
            return [dynamic(condition, arguments), dynamic(f"!({condition})", reverse)]
        return [dynamic(condition, arguments) if dice.chance(0.25) else Block("rule", arguments)]

    def data_sources(self, attempts: int) -> list[Block]:
        dice, sources = self.dice, []
        rules = [rule for _ in range(attempts) for rule in self.rules()]
        for index in range(0, len(rules), 2):
            group = rules[index : index + 2]
            source = Block(f"data coder_script_order o{index}", {}, group)
            if all(rule.header != "rule" for rule in group) and not dice.fault(3):
                some = " || ".join(f"length({rule.arguments['for_each']}) > 0" for rule in group)
                source.arguments["count"] = f"{some} ? 1 : 0"
            elif dice.chance(0.15):
                source.arguments["count"] = f"{self.condition()} ? 1 : 0"
            if dice.chance(0.02):
                source.arguments["depends_on"] = f"[{dice.choice(self.nodes).address}]"
            is_plain = not source.arguments and all(rule.header == "rule" for rule in group)
            if dice.chance(0.06):
                holds = self.condition() if dice.fault(6) else f"{self.condition()} || true"
                source.blocks, is_plain = [*group, precondition(holds)], False
            sources.append(in_check(source) if is_plain and dice.chance(0.05) else source)
        return sources

    def plain_source(self, name: str, after: str, **arguments: str) -> Block:
        """A data source whose rule has the last node wait for `after`."""
        rule = {"run": json.dumps([self.nodes[-1].address]), "after": after}
        return Block(f"data coder_script_order {name}".strip(), arguments, [Block("rule", rule)])

    def unplannable(self) -> list[Block]:
        """Now and then, a rule that needs a value which exists only after apply."""
        dice, first = self.dice, json.dumps([self.nodes[0].address])
        if not dice.fault(1.5):
            return []
        late = dice.choice(AFTER_APPLY)
        if dice.chance(0.5):
            return [self.plain_source("late", first, count=f"{late} ? 1 : 0")]
        return [self.plain_source("late", f"{late} ? {first} : []")]

    def misdeclared(self) -> list[Block]:
        """Now and then, a header or a name that Terraform refuses."""
        dice, first = self.dice, json.dumps([self.nodes[0].address])
        if not dice.fault(0.7):
            return []
        twice = [Block("locals", {"first": first})] * 2
        return dice.choice(
            [[self.plain_source("", first)], [*twice, self.plain_source("twice", "local.first")]]
        )


def precondition(condition: str) -> Block:
    check = Block("precondition", {"condition": condition, "error_message": '"No."'})
    return Block("lifecycle", {}, [check])


def in_check(source: Block) -> Block:
    name = source.header.split()[-1]
    claim = {"condition": f'data.coder_script_order.{name}.id != ""', "error_message": '"None."'}
    return Block(f"check {name}", {}, [source, Block("assert", claim)])


def dynamic(condition: str, arguments: dict[str, str]) -> Block:
    content = Block("content", arguments)
    return Block("dynamic rule", {"for_each": f"{condition} ? [1] : []"}, [content])
