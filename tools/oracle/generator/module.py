"""One folder of a random template: its scripts, module calls, rules and override file."""

from pathlib import Path

from . import hcl
from .dice import Dice
from .hcl import Block
from .inputs import Input, Inputs
from .rules import Node, RuleWriter
from .runtimes import write_runtimes

KEY_SETS = [
    'toset(["api", "web"])',
    '{ api = 1, web = 2, "a.b" = 3 }',
    'toset(split(",", "web,api,api"))',
    '{ for i, k in ["API", "Web", "x"] : lower(k) => i if length(k) > 1 }',
    'merge({ api = "1" }, zipmap(["web"], ["2"]))',
    'setunion(["api"], [trimspace(" web ")])',
    'toset(keys(jsondecode("{\\"api\\": 1, \\"web\\": 2}")))',
]
KEYS = ['"api"', '"web"']
# What the main file says where the override file has the real value.
DECOYS = {
    "count": "0",
    "for_each": "{}",
    "agent_id": '"nobody"',
    "run_on_start": "false",
    "run_on_stop": "false",
    "enabled": "false",
    "on": "false",
}


class ModuleWriter:
    def __init__(self, dice: Dice, inputs: Inputs, folder: Path, depth: int) -> None:
        self.dice = dice
        self.inputs = inputs
        self.folder = folder
        self.depth = depth
        self.blocks = [Block("locals", {"on": "true"})]
        self.conditions: list[str] = []
        self.runtimes = [["var.agent_id"]]

    def write(self, own: Input | None = None) -> set[str]:
        """Returns the phases of the scripts in this module and below. `own` is declared here."""
        dice = self.dice
        if self.depth:
            self.declare_interface(own)
        else:
            self.declare_root()
        nodes = [self.call(f"m{i}") for i in range(dice.randint(0, max(0, 2 - self.depth)))]
        outputs = [f"{node.address}.active" for node in nodes if not node.repetition]
        scripts = dice.randint(1, 3) if self.depth else dice.randint(3, 4) + len(self.runtimes)
        nodes += [self.script(f"s{i}") for i in range(scripts)]
        dice.shuffle(nodes)
        rules = RuleWriter(dice, nodes, self.conditions + outputs * 2)
        self.blocks += rules.data_sources(dice.randint(1, 3) if self.depth else dice.randint(3, 6))
        self.save()
        return {phase for node in nodes for phase in node.phases}

    def declare_root(self) -> None:
        blocks, self.runtimes = write_runtimes(self.dice, self.folder)
        self.blocks += blocks + self.inputs.blocks()
        self.conditions = self.inputs.conditions()
        if self.dice.chance(0.15):
            self.blocks.append(Block("variable strict", {"type": "bool", "default": "true"}))
            self.conditions.append("var.strict")

    def declare_interface(self, own: Input | None) -> None:
        options = 'object({ mode = optional(string, "a") })'
        self.conditions = ["var.enabled", "!var.enabled", 'try(var.options.mode, "a") == "a"']
        if own:
            self.blocks += own.blocks
            self.conditions += own.conditions
        self.blocks += [
            Block("variable agent_id", {"type": "string"}),
            Block("variable enabled", {"type": "bool", "default": "true"}),
            Block("variable options", {"type": options, "default": "{}"}),
            Block("output agent_id", {"value": "var.agent_id"}),
            Block("output active", {"value": self.dice.choice((own or self).conditions)}),
            Block("output selector", {"value": f'"module.{self.folder.name}"'}),
        ]

    def condition(self) -> str:
        return self.dice.choice(self.conditions)

    def node(self, address: str) -> tuple[Node, dict[str, str]]:
        """A node without phases, and its count or for_each and agent_id arguments."""
        dice = self.dice
        options: list[tuple[str, str, list[str]]] = [
            *[("", "", [])] * 3,
            ("count", "2", ["0", "1"]),
            ("count", f"{self.condition()} ? 1 : 0", []),
            ("for_each", dice.choice(KEY_SETS), KEYS),
        ]
        if not self.depth:
            options += [("count", count, keys) for count, keys in self.inputs.counts()]
            options += [("for_each", keys, []) for i in self.inputs.root for keys in i.key_sets]
        repetition, expression, keys = dice.choice(options)
        shaky = {"count": ["0", "0", "1"], "for_each": KEYS, "": []}[repetition]
        runtime = dice.randrange(len(self.runtimes))
        agent = dice.choice(self.runtimes[runtime])
        if dice.fault():
            agent = f"{self.condition()} ? {agent} : {dice.choice(dice.choice(self.runtimes))}"
        arguments = {repetition: expression} if repetition else {}
        node = Node(address, set(), runtime, repetition, keys, shaky)
        return node, arguments | {"agent_id": agent}

    def script(self, name: str) -> Node:
        dice = self.dice
        node, arguments = self.node(f"coder_script.{name}")
        phase, other = ("stop", "start") if dice.chance(0.2) else ("start", "stop")
        node.phases = {phase}
        arguments |= {"display_name": f'"{name}"', "script": '"true"'}
        arguments[f"run_on_{phase}"] = dice.choice(["true", "true", "local.on"])
        if dice.fault(0.6):
            condition = self.condition()
            arguments[f"run_on_{other}"] = condition
            if dice.chance(0.6):
                arguments[f"run_on_{phase}"] = f"!({condition})"
        self.blocks.append(Block(f"resource coder_script {name}", arguments))
        return node

    def call(self, name: str) -> Node:
        dice = self.dice
        node, arguments = self.node(f"module.{name}")
        # Two instances of a module would declare its parameter twice.
        may_ask = not self.depth and not node.repetition and dice.chance(0.6)
        child = ModuleWriter(dice, self.inputs, self.folder / name, self.depth + 1)
        node.phases = child.write(self.inputs.for_module() if may_ask else None)
        extra = [{}, {"enabled": self.condition()}, {"options": '{ mode = "b" }'}]
        arguments |= {"source": f'"./{name}"'} | dice.choice(extra)
        self.blocks.append(Block(f"module {name}", arguments))
        if not node.repetition:
            self.runtimes[node.runtime].append(f"module.{name}.agent_id")
        return node

    def save(self) -> None:
        dice, overrides = self.dice, []
        for block in self.blocks if dice.chance(0.25) else []:
            names = [name for name in block.arguments if name in DECOYS]
            if "coder_script_order" in block.header and dice.chance(0.3):
                overrides.append(Block(block.header, {}, block.blocks))
                block.blocks = [Block("rule", {"run": '["module.no"]', "after": '["module.no"]'})]
            elif names and dice.chance(0.3):
                name = dice.choice(names)
                overrides.append(Block(block.header, {name: block.arguments[name]}))
                block.arguments[name] = DECOYS[name]
        hcl.write(self.folder / "main.tf", self.blocks)
        if overrides and not any(block.blocks for block in overrides) and dice.chance(0.5):
            hcl.write_json(self.folder / "override.tf.json", overrides)
        elif overrides:
            hcl.write(self.folder / dice.choice(["override.tf", "a_override.tf"]), overrides)
