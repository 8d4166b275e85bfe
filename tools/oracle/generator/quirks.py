"""Expressions that are the same in every build, and whose value is easy to get wrong."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from . import hcl
from .dice import Dice
from .hcl import Block


@dataclass
class Quirk:
    blocks: list[Block]
    conditions: list[str]
    # Values for `for_each` that have the keys "api" and "web".
    key_sets: list[str] = field(default_factory=list)
    counts: list[str] = field(default_factory=list)


def typed_variable(dice: Dice, _: Path) -> Quirk:
    kind, default = dice.choice([("bool", "true"), ("bool", '"true"'), ("string", "true")])
    variable = Block("variable strict", {"type": kind, "default": default})
    return Quirk([variable], ["var.strict", "var.strict == true", 'var.strict == "true"'])


def untyped_variable(dice: Dice, folder: Path) -> Quirk:
    default, conditions = dice.choice(
        [
            ("true", ["var.loose", "var.loose == true", 'var.loose == "true"']),
            ("2", ["var.loose == 2", 'var.loose == "2"', "var.loose > 1"]),
            (
                '["a"]',
                ["length(var.loose) == 1", "can(var.loose[0])", "can(jsondecode(var.loose))"],
            ),
        ]
    )
    if default in ("2", '["a"]') and dice.chance(0.3):
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "terraform.tfvars").open("a") as values:
            values.write(f"loose = {default}\n")
        default = '"none"'
    return Quirk([Block("variable loose", {"default": default})], conditions)


def optional_setting(dice: Dice, _: Path) -> Quirk:
    """A variable whose default is what it is compared with."""
    variable = Block("variable proxy", {"type": "string", "default": dice.choice(['""', '"a"'])})
    return Quirk([variable], ['var.proxy != ""', 'var.proxy == "a"', "length(var.proxy) > 0"])


def list_variable(dice: Dice, folder: Path) -> Quirk:
    default = dice.choice(["[]", '["api"]'])
    if dice.fault(4):
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "terraform.tfvars").open("a") as values:
            values.write("tools = []\n")
    variable = Block("variable tools", {"type": "list(string)", "default": default})
    return Quirk([variable], ["length(var.tools) > 0", 'contains(var.tools, "api")'])


def sensitive_variable(dice: Dice, _: Path) -> Quirk:
    variable = Block("variable key", {"type": "string", "default": '"k"', "sensitive": "true"})
    is_set = 'var.key != ""' if dice.fault(8) else 'nonsensitive(var.key != "")'
    key_sets = [f'{is_set} ? toset(["api", "web"]) : toset([])', "{ api = var.key, web = 1 }"]
    return Quirk([variable], ['nonsensitive(var.key == "")'], key_sets)


def owners_groups(_dice: Dice, _folder: Path) -> Quirk:
    """A number of instances that differs from one workspace to the next."""
    groups = "data.coder_workspace_owner.user.groups"
    count = f'contains({groups}, "guests") ? 0 : 1'
    return Quirk([Block("data coder_workspace_owner user")], [], counts=[count])


def untaken_branch(_dice: Dice, _folder: Path) -> Quirk:
    owner = "data.coder_workspace_owner.me"
    return Quirk(
        [Block("data coder_workspace_owner me")],
        [
            '(local.on ? 1 : "a") == 1',
            '(local.on ? 1 : "a") == "1"',
            f'(local.on ? true : {owner}.name) == "true"',
            f"(local.on ? true : {owner}.name) == true",
            '(local.on ? 1 : coder_agent.main.id) == "1"',
            f'(local.on ? [1] : {owner}.groups)[0] == "1"',
            f'length(local.on ? ["a", "a"] : toset({owner}.groups)) == 1',
            '(local.on ? { a = 1 } : { a = "b" }).a == 1',
        ],
        [f'local.on ? ["api", "web"] : toset({owner}.groups)'],
    )


def converted_argument(_dice: Dice, _folder: Path) -> Quirk:
    app = {"agent_id": "coder_agent.main.id", "slug": "1", "order": '"2"', "hidden": '"true"'}
    setting = {"agent_id": "coder_agent.main.id", "name": '"N"', "value": "true"}
    return Quirk(
        [Block("resource coder_app a", app), Block("resource coder_env e", setting)],
        [
            'coder_app.a.slug == "1"',
            "coder_app.a.order == 2",
            'coder_app.a.order == "2"',
            "coder_app.a.hidden == true",
            "coder_env.e.value == true",
            'coder_env.e.value == "true"',
        ],
    )


def typed_output(_: Dice, folder: Path) -> Quirk:
    outputs = [
        Block("output names", {"type": "set(string)", "value": '["web", "api", "api"]'}),
        Block("output size", {"type": "string", "value": "1"}),
    ]
    hcl.write(folder / "facts" / "main.tf", outputs)
    return Quirk(
        [Block("module facts", {"source": '"./facts"'})],
        ["length(module.facts.names) == 2", 'module.facts.size == "1"', "module.facts.size == 1"],
        ["module.facts.names"],
    )


def module_as_object(_: Dice, folder: Path) -> Quirk:
    outputs = [
        Block("output names", {"value": '["web", "api", "api"]'}),
        Block("output size", {"value": "1"}),
    ]
    kind = "object({ names = set(string), size = string, extra = optional(bool, true) })"
    relay = [Block("variable given", {"type": kind}), Block("output all", {"value": "var.given"})]
    hcl.write(folder / "plain" / "main.tf", outputs)
    hcl.write(folder / "relay" / "main.tf", relay)
    return Quirk(
        [
            Block("module plain", {"source": '"./plain"'}),
            Block("module relay", {"source": '"./relay"', "given": "module.plain"}),
        ],
        [
            "length(module.relay.all.names) == 2",
            "module.relay.all.size == 1",
            "module.relay.all.extra",
        ],
        ["module.relay.all.names"],
    )


def known_at_plan(_dice: Dice, _folder: Path) -> Quirk:
    """What Terraform knows when it plans, although an id is part of it."""
    agent = "coder_agent.main.id"
    return Quirk(
        [],
        [
            f"length([{agent}, {agent}]) == 2",
            f'keys({{ a = {agent} }})[0] == "a"',
            f'length(concat([{agent}], ["a"])) > 2',
            f'startswith("id-${{{agent}}}", "id")',
            f'merge({{ a = {agent} }}, {{ b = "x" }}).b == "x"',
        ],
        [f"{{ api = {agent}, web = {agent} }}"],
    )


QUIRKS: list[Callable[[Dice, Path], Quirk]] = [
    typed_variable,
    untyped_variable,
    optional_setting,
    list_variable,
    sensitive_variable,
    owners_groups,
    untaken_branch,
    converted_argument,
    typed_output,
    module_as_object,
    known_at_plan,
]
