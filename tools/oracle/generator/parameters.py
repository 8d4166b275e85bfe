"""The kinds of parameter that a random template can have."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from .dice import Dice
from .hcl import Block
from .rules import precondition

Choice = dict[str, str]


@dataclass
class Input:
    """One parameter, or two that belong together."""

    blocks: list[Block]
    # One setting for each kind of value that the conditions tell apart, the default first. A
    # parameter at its default is left out.
    choices: list[Choice]
    conditions: list[str]
    # Expressions for `count`, with the indexes that always exist.
    counts: list[tuple[str, list[str]]] = field(default_factory=list)
    key_sets: list[str] = field(default_factory=list)
    # It has no default, so its first choice is the import's, which no user can make.
    is_required: bool = False


def parameter(name: str, default: str | None, *blocks: Block, **arguments: str) -> Block:
    given = {"name": name, "default": default, **arguments}
    quoted = {key: json.dumps(value) for key, value in given.items() if value is not None}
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
    high = low + 2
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


def required(dice: Dice) -> Input:
    v = "data.coder_parameter.repo.value"
    offered = options("x") if dice.chance(0.4) else []
    return Input(
        [parameter("repo", None, *offered)],
        [{"repo": ""}, {"repo": "x"}],
        [f'{v} != ""', f"length({v}) > 0", f'trimspace({v}) == ""', f'(true ? 1 : {v}) == "1"'],
        is_required=True,
    )


def validated_text(dice: Dice) -> Input:
    v = "data.coder_parameter.url.value"
    regex, value = dice.choice([("^(https://.+)?$", "https://a"), ("^[A-Z]{0,3}$", "A")])
    validation = Block("validation", {"regex": json.dumps(regex), "error": '"No."'})
    return Input(
        [parameter("url", "", validation)],
        settings("url", "", [value]),
        [f'{v} != ""', f'{v} == ""', f'{v} == "ftp://a"', f'coalesce({v}, "-") == "-"'],
    )


def free_list(dice: Dice) -> Input:
    v, values = "jsondecode(data.coder_parameter.repos.value)", ["[]", '["a"]', '["a","b"]']
    default = dice.choice(values)
    return Input(
        [parameter("repos", default, type="list(string)")],
        settings("repos", default, values),
        [f"length({v}) > 0", f"length({v}) > 1", f"length({v}) == 0"],
        counts=[(f"length({v})", [])],
        key_sets=[f"toset({v})", f"{{ for r in {v} : r => r }}"],
    )


def repositories(dice: Dice) -> Input:
    """A free list of URLs, whose keys are the URLs or their last parts."""
    v, one = "jsondecode(data.coder_parameter.urls.value)", '["https://example.com/acme/api.git"]'
    default = dice.choice(["[]", one])
    names = f'{{ for url in {v} : trimsuffix(basename(url), ".git") => url }}'
    return Input(
        [parameter("urls", default, type="list(string)")],
        settings("urls", default, ["[]", one]),
        [f"length({v}) > 0", f"length({v}) == 0"],
        key_sets=[f"toset({v})", names],
    )


def conditioned(dice: Dice) -> Input:
    """A checkbox with a precondition, which Terraform reads late if that leads to a resource."""
    made = checkbox(dice, "vpn")
    subject = "local.system" if dice.fault(6) else "local.on"
    made.blocks[0].blocks.append(precondition(f'{subject} != "plan9"'))
    made.blocks.append(Block("locals", {"system": "coder_agent.main.os"}))
    return made


def open_number(dice: Dice) -> Input:
    """A number without an upper bound, which is compared with 8 in plain and in hidden ways."""
    v = "data.coder_parameter.cpu.value"
    plain = [f"{v} < 8", f"{v} >= var.large", f"{v} < local.large"]
    hidden = [f"{v} * 1024 < 8192", f"floor({v} / 8) == 0", f"max({v}, 7) == 7"]
    return Input(
        [
            parameter("cpu", "2", Block("validation", {"min": "1"}), type="number"),
            Block("variable large", {"type": "number", "default": "8"}),
            Block("locals", {"large": "2 * 4"}),
        ],
        settings("cpu", "2", ["8"]),
        plain if dice.chance(0.6) else hidden,
    )


def parsed_text(dice: Dice) -> Input:
    """Text that is taken apart or searched before it is tested."""
    v = "data.coder_parameter.image.value"
    conditions = [
        f'length(split(":", {v})) > 1',
        f'strcontains({v}, ":")',
        f'replace({v}, ":", "") != {v}',
        f'can(regex(":", {v}))',
        f'try(split(":", {v})[1], "") == "gpu"',
        f'endswith({v}, ":gpu")',
        f'"${{{v}}}!" == "base:gpu!"',
    ]
    return Input(
        [parameter("image", "base")],
        settings("image", "base", ["base:gpu"]),
        [dice.choice(conditions)],
    )


def ordered_select(dice: Dice) -> Input:
    """A multi-select of which the template reads the order."""
    v, default = "jsondecode(data.coder_parameter.steps.value)", '["api","web"]'
    offered = options("api", "web")
    conditions = [f'try({v}[0], "api") == "web"', f'startswith(join(",", {v}), "web")']
    return Input(
        [parameter("steps", default, *offered, type="list(string)", form_type="multi-select")],
        settings("steps", default, ['["web","api"]']),
        [dice.choice(conditions)],
    )


def guarded_pair(dice: Dice) -> Input:
    """Two checkboxes, of which a third parameter's validation rules out one combination."""
    ide, git = "data.coder_parameter.editor.value", "data.coder_parameter.git.value"
    forbidden = f"{ide} && !{git}"
    if dice.chance(0.5):
        check = {"regex": f'{forbidden} ? "[^\\\\s\\\\S]" : ".*"', "error": '"No."'}
        guard = parameter("guard", "ok", Block("validation", check))
    else:
        check = {"min": f"{forbidden} ? 2 : 1", "max": "1"}
        guard = parameter("guard", "1", Block("validation", check), type="number")
    return Input(
        [parameter("editor", "false", type="bool"), parameter("git", "true", type="bool"), guard],
        [{}, {"editor": "true"}, {"git": "false"}],
        [ide, git, f"!{ide} || {git}", f"({forbidden})"],
    )


KINDS: list[Callable[[Dice], Input]] = [
    checkbox,
    checkbox,
    nested_checkbox,
    dropdown,
    multi_select,
    number,
    text,
    required,
    validated_text,
    free_list,
    repositories,
    conditioned,
    open_number,
    parsed_text,
    ordered_select,
    guarded_pair,
]
