"""Writes random Coder templates. Many have an ordering fault, often in only some builds."""

from pathlib import Path

from .dice import Dice
from .inputs import Inputs
from .module import ModuleWriter


def generate(seed: int, out: Path) -> Inputs:
    """Writes the template, and returns what its builds differ in."""
    dice = Dice(seed)
    inputs = Inputs(dice)
    ModuleWriter(dice, inputs, out, depth=0).write()
    return inputs
