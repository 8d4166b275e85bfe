"""Input that is meant to knock a linter over."""

import os
from collections.abc import Callable
from pathlib import Path

from .inputs import AGENT, Files, order, rule, script, write

SCRIPTS = AGENT + script("a") + script("b")


def needing(locals_: str) -> Files:
    """A template whose rule needs `local.x`."""
    after = '[local.x == null ? "" : "coder_script.a"]'
    needs = order([f'rule {{\nrun = ["coder_script.b"]\nafter = {after}\n}}\n'])
    return {"main.tf": f"{SCRIPTS}{needs}locals {{\n{locals_}\n}}\n"}


def chained(first: str, step: str, length: int) -> Files:
    """Locals that are each `step` of the one before, which `step` calls `@`."""
    links = (f"l{n + 1} = {step.replace('@', f'local.l{n}')}\n" for n in range(length))
    return needing(f"l0 = {first}\n{''.join(links)}x = local.l{length}")


def selecting(selector: str, more: str) -> Files:
    return {"main.tf": SCRIPTS + more + order([rule(["coder_script.a"], [selector])])}


def fan_out(calls: int, more: str) -> Files:
    def level(to: str) -> str:
        return "".join(f'module "m{n}" {{\nsource = "{to}"\n{more}\n}}\n' for n in range(calls))

    below = {f"m{depth}/main.tf": level(f"../m{depth + 1}") for depth in range(1, 20)}
    return selecting("module.m0", level("./m1")) | below | {"m20/main.tf": ""}


def boxes(count: int) -> Files:
    """One rule that reads every one of many checkboxes."""
    names = [f"p{n}" for n in range(count)]
    body = 'type = "bool"\ndefault = true'
    text = "".join(f'data "coder_parameter" "{n}" {{\nname = "{n}"\n{body}\n}}\n' for n in names)
    values = ", ".join(f"data.coder_parameter.{name}.value" for name in names)
    return needing(f"x = [{values}]") | {"parameters.tf": text}


def pipe_and_device(folder: Path) -> None:
    write(folder, needing('x = [file("device"), file("pipe")][1]'))
    os.mkfifo(folder / "pipe")
    (folder / "device").symlink_to("/dev/zero")


def link_loop(folder: Path) -> None:
    write(folder, {"main.tf": SCRIPTS})
    (folder / "loop.tf").symlink_to("loop.tf")
    (folder / "again").symlink_to(".")


def keys(count: int) -> str:
    return "".join(f"k{n}={n}\n" for n in range(count))


NESTED_LOOPS = "[for a in local.r : length([for b in local.r : length([for c in local.r : c])])]"
LONG_LINE = order(['rule {\nrun = ["coder_script.a"]\nafter = [' + '"a", ' * 200_000 + "]\n}\n"])

INPUTS: dict[str, Files | Callable[[Path], None]] = {
    "100,000 open brackets": needing("x = " + "[" * 100_000),
    "`count = 1e12`": selecting("coder_script.c", script("c", "count = 1e12")),
    "`count = 199000`": selecting("coder_script.c", script("c", "count = 199000")),
    "An 8 MB list": needing("x = [" + "1," * 4_000_000 + "]"),
    "A list of 990,000 empty lists": needing("x = [" + "[]," * 990_000 + "]"),
    "A string that doubles 60 times": chained('"ab"', '"${@}${@}"', 60),
    "A list that doubles 60 times": chained("[1]", "concat(@, @)", 60),
    "A chain of 50,000 locals": chained("1", "@", 50_000),
    "A `setproduct` of ranges": needing("x = setproduct(range(999), range(999), range(999))"),
    "Three nested loops over a range": needing(f"r = range(1000)\nx = {NESTED_LOOPS}"),
    "A huge `format` width": needing('x = format("%99999999999d", 1)'),
    "An object with 90,000 keys": needing(f"x = {{\n{keys(90_000)}}}"),
    "A 1 MB line of 200,000 bad selectors": {"main.tf": SCRIPTS + LONG_LINE},
    "`file()` of a device and a pipe": pipe_and_device,
    "A symbolic link loop": link_loop,
    "A `templatefile` that includes itself": needing('x = templatefile("t", {})')
    | {"t": 'a${templatefile("t", {})}'},
    "Modules that make 10 calls at each level": fan_out(10, ""),
    "Modules with `count = 10` at each level": fan_out(1, "count = 10"),
    "One rule that reads 1,000 checkboxes": boxes(1000),
}
