"""What a user can choose in a random template, and the builds that follow from it."""

import itertools
import json
import math

from .dice import Dice
from .hcl import Block
from .parameters import KINDS, Choice, Input, checkbox

# Each build costs a run of Terraform.
MOST_CHOICES = 4
WORKSPACE = "data.coder_workspace.me"


def flags(*choices: Choice) -> list[str]:
    pairs = [f"{name}={value}" for choice in choices for name, value in choice.items()]
    return [word for pair in pairs for word in ("--param", pair)]


def prebuilds_block(dice: Dice) -> Block:
    """Keeps prebuilds all day, or only by a schedule."""
    if dice.chance(0.5):
        return Block("prebuilds", {"instances": "1"})
    arguments = {"cron": '"* 8-18 * * 1-5"', "instances": "2"}
    schedule = Block("schedule", arguments)
    if dice.chance(0.6):
        schedule = Block("dynamic schedule", {"for_each": "[1]"}, [Block("content", arguments)])
    scheduling = Block("scheduling", {"timezone": '"UTC"'}, [schedule])
    return Block("prebuilds", {"instances": "0"}, [scheduling])


class Inputs:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.root: list[Input] = []
        self.in_modules: list[Input] = []
        for kind in dict.fromkeys(dice.sample(KINDS, dice.choice([1, 1, 1, 2]))):
            made = kind(dice)
            if self.has_room(len(made.choices)):
                self.root.append(made)
        # A stop build differs from a start only in a template that asks which one it is in.
        self.knows_stop = self.has_room(2) and dice.chance(0.25)
        self.knows_prebuild = dice.chance(0.15)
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
        chosen = [self.dice.choice(i.choices[i.is_required :]) for i in self.root]
        values = {name: value for choice in chosen for name, value in choice.items()}
        arguments = {"name": f'"Preset {index}"', "parameters": json.dumps(values)}
        block = Block(f"data coder_workspace_preset p{index}", arguments)
        if self.knows_prebuild and self.dice.chance(0.8):
            block.blocks.append(prebuilds_block(self.dice))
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

    def imports(self) -> list[list[str]]:
        """The import, if it is not the default start."""
        unset = [i.choices[0] for i in self.root if i.is_required]
        return [flags(*unset)] if unset else []

    def builds(self) -> list[list[str]]:
        """The arguments of each build, the default one or the import first."""
        inputs = self.root + self.in_modules
        everything = itertools.product(*(i.choices[i.is_required :] for i in inputs))
        starts = self.imports() + [flags(*choices) for choices in everything]
        stops = [["--build", "stop", *start] for start in starts if self.knows_stop]
        return starts + stops + [["--build", "prebuild", *flags(c)] for c in self.prebuilds]
