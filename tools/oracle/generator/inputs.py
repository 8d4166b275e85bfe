"""What a user can choose in a random template, and the builds that follow from it."""

import itertools
import json
import math
from dataclasses import dataclass, field

from .dice import Dice
from .hcl import Block

Choice = dict[str, str]
MOST_CHOICES = 9
WORKSPACE = "data.coder_workspace.me"


@dataclass
class Input:
    """One parameter, or two that belong together."""

    blocks: list[Block]
    # Every distinct setting, the default first. A parameter at its default is left out.
    choices: list[Choice]
    conditions: list[str]
    # Expressions for `count`, with the indexes that always exist.
    counts: list[tuple[str, list[str]]] = field(default_factory=list)
    key_sets: list[str] = field(default_factory=list)


def parameter(name: str, default: str, *blocks: Block, **arguments: str) -> Block:
    quoted = {k: json.dumps(v) for k, v in {"name": name, "default": default, **arguments}.items()}
    return Block(f"data coder_parameter {name}", quoted, list(blocks))


def options(*values: str) -> list[Block]:
    return [Block("option", {"name": f'"{v}"', "value": f'"{v}"'}) for v in values]


def settings(name: str, default: str, values: list[str]) -> list[Choice]:
    return [{}] + [{name: value} for value in values if value != default]


def checkbox(dice: Dice, name: str = "docker") -> Input:
    default, v = dice.choice(["true", "false"]), f"data.coder_parameter.{name}.value"
    return Input(
        [parameter(name, default, type="bool")],
        settings(name, default, ["true", "false"]),
        [v, f'{v} == "true"', f"!tobool({v})", f'lower({v}) != "false" && 2 * 3 - 4 - 1 == 1'],
    )


def nested_checkbox(dice: Dice) -> Input:
    """A parameter that exists only while another is ticked."""
    outer, inner = "data.coder_parameter.cloud.value", "data.coder_parameter.gpu"
    default = dice.choice(["true", "false"])
    gpu = parameter("gpu", "false", type="bool")
    gpu.arguments["count"] = f"{outer} ? 1 : 0"
    off, on = ({} if default == value else {"cloud": value} for value in ("false", "true"))
    return Input(
        [parameter("cloud", default, type="bool"), gpu],
        sorted([off, on, on | {"gpu": "true"}], key=len),
        [
            outer,
            f'try({inner}[0].value, "false") == "true"',
            f'one({inner}[*].value) != "true"',
            f"({outer} ? tobool({inner}[0].value) : false)",
        ],
    )


def dropdown(dice: Dice) -> Input:
    values, v = ["vim", "code", "none"], "data.coder_parameter.ide.value"
    default = dice.choice(values)
    return Input(
        [parameter("ide", default, *options(*values))],
        settings("ide", default, values),
        [
            f'{v} != "none"',
            f'contains(["vim", "code"], {v})',
            f'startswith({v}, "v") || {v} == "none"',
            f"lookup({{ code = true }}, {v}, false)",
            f'{v} == "emacs"',
        ],
        key_sets=[f"toset([{v}])"],
    )


def multi_select(dice: Dice) -> Input:
    subsets = ["[]", '["api"]', '["web"]', '["api","web"]']
    default, v = dice.choice(subsets[1:]), "jsondecode(data.coder_parameter.tools.value)"
    offered = options("api", "web")
    return Input(
        [parameter("tools", default, *offered, type="list(string)", form_type="multi-select")],
        settings("tools", default, subsets),
        [f'contains({v}, "api")', f'!contains({v}, "web")', f"length({v}) > 0"],
        counts=[(f"length({v})", [])],
        key_sets=[f"toset({v})", f"{{ for t in {v} : t => upper(t) }}"],
    )


def number(dice: Dice) -> Input:
    low, v = dice.randint(0, 1), "data.coder_parameter.workers.value"
    high = low + dice.randint(2, 3)
    default = str(dice.randint(low + 1, high))
    bounds = Block("validation", {"min": str(low), "max": str(high)})
    return Input(
        [parameter("workers", default, bounds, type="number")],
        settings("workers", default, [str(n) for n in range(low, high + 1)]),
        [f"{v} > {low}", f"tonumber({v}) == {low + 1}", f"{v} < {high}", f"{v} <= {high}"],
        counts=[(v, ["0"] * low), (f"{v} + 1", ["0"])],
    )


def text(_: Dice) -> Input:
    """Free text. Its conditions tell only three kinds of text apart, and one stands for each."""
    v = "data.coder_parameter.stack.value"
    values = '{ (data.coder_parameter.stack.name) = "torch-gpu" }'
    return Input(
        [
            parameter("stack", "web"),
            Block("data coder_workspace_preset ml", {"name": '"ML"', "parameters": values}),
        ],
        settings("stack", "web", ["", "torch-gpu"]),
        [f'{v} != ""', f"length({v}) == 0", f'can(regex("g.u", {v}))'],
    )


class Inputs:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        kinds = [checkbox, checkbox, nested_checkbox, dropdown, multi_select, number, text]
        self.root: list[Input] = []
        self.in_modules: list[Input] = []
        for kind in dict.fromkeys(dice.sample(kinds, dice.choice([1, 1, 2]))):
            made = kind(dice)
            if self.has_room(len(made.choices)):
                self.root.append(made)
        # A stop build differs from a start only in a template that asks which one it is in.
        self.knows_stop = self.has_room(2) and dice.chance(0.5)
        self.knows_prebuild = dice.chance(0.25)
        self.prebuilds: list[Choice] = []
        self.presets = [self.preset(i) for i in range(dice.randint(int(self.knows_prebuild), 1))]
        if any(b.header.endswith(" ide") for i in self.root for b in i.blocks):
            retired = {"name": '"Retired"', "parameters": '{ ide = "emacs" }'}
            self.presets.append(Block("data coder_workspace_preset retired", retired))

    def has_room(self, choices: int) -> bool:
        so_far = math.prod(len(i.choices) for i in self.root + self.in_modules)
        return so_far * choices <= MOST_CHOICES

    def for_module(self) -> Input | None:
        """A parameter for a module to declare, at most once in a template."""
        if self.in_modules or not self.has_room(3 if self.knows_stop else 2):
            return None
        self.in_modules.append(checkbox(self.dice, "extras"))
        return self.in_modules[0]

    def preset(self, index: int) -> Block:
        values = {k: v for i in self.root for k, v in self.dice.choice(i.choices).items()}
        arguments = {"name": f'"Preset {index}"', "parameters": json.dumps(values)}
        block = Block(f"data coder_workspace_preset p{index}", arguments)
        if self.knows_prebuild and self.dice.chance(0.8):
            block.blocks.append(Block("prebuilds", {"instances": "1"}))
            self.prebuilds.append(values)
        return block

    def blocks(self) -> list[Block]:
        own = [block for i in self.root for block in i.blocks]
        return [Block("data coder_workspace me"), *own, *self.presets]

    def conditions(self) -> list[str]:
        found = [condition for i in self.root for condition in i.conditions]
        if self.knows_stop:
            found.append(f'{WORKSPACE}.transition == "start"')
        if self.knows_prebuild:
            found += [f"{WORKSPACE}.is_prebuild", f"{WORKSPACE}.prebuild_count == 0"]
        return found

    def counts(self) -> list[tuple[str, list[str]]]:
        started = [(f"{WORKSPACE}.start_count", ["0"])] * 2 if self.knows_stop else []
        return started + [count for i in self.root for count in i.counts]

    def builds(self) -> list[list[str]]:
        def flags(*choices: Choice) -> list[str]:
            pairs = [f"{name}={value}" for choice in choices for name, value in choice.items()]
            return [word for pair in pairs for word in ("--param", pair)]

        everything = itertools.product(*(i.choices for i in self.root + self.in_modules))
        starts = [flags(*choices) for choices in everything]
        stops = [["--build", "stop", *start] for start in starts if self.knows_stop]
        return starts + stops + [["--build", "prebuild", *flags(c)] for c in self.prebuilds]
