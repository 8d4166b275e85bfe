"""One folder of a random template: its scripts, module calls, rules and override file."""

from pathlib import Path

from . import hcl
from .dice import Dice
from .hcl import Block
from .inputs import Inputs
from .parameters import Input
from .quirks import QUIRKS
from .rules import Node, RuleWriter
from .runtimes import write_runtimes
from .texts import TextWriter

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
        self.key_sets = list(KEY_SETS)
        self.open_counts: list[str] = []
        self.runtimes = [["var.agent_id"]]
        self.nodes: list[Node] = []

    def write(self, own: Input | None = None) -> set[str]:
        """Returns the phases of the scripts in this module and below. `own` is declared here."""
        dice = self.dice
        if self.depth:
            self.declare_interface(own)
        else:
            self.declare_root()
        calls = dice.choice([[0, 0, 1, 1, 2], [0, 0, 0, 1], [0]][self.depth])
        nodes = self.nodes
        for index in range(calls):
            nodes.append(self.call(f"m{index}"))
        outputs = [f"{node.address}.active" for node in nodes if not node.repetition]
        scripts = dice.randint(1, 2) if self.depth else dice.randint(2, 3) + len(self.runtimes)
        for index in range(scripts):
            nodes.append(self.script(f"s{index}"))

        agent = self.runtimes[0][0]
        if not self.depth:
            self.blocks += self.texts().other_resources(agent, '"more"')
            self.blocks += self.texts().sync_scripts(agent) if dice.chance(0.3) else []
        dice.shuffle(nodes)
        rules = RuleWriter(dice, nodes, self.conditions + outputs * 2)
        self.blocks += rules.data_sources(dice.randint(1, 2) if self.depth else dice.randint(3, 5))
        if not self.depth:
            self.blocks += rules.unplannable() + rules.misdeclared()
        self.save()
        return {phase for node in nodes for phase in node.phases}

    def declare_root(self) -> None:
        blocks, self.runtimes = write_runtimes(self.dice, self.folder)
        self.blocks += blocks + self.inputs.blocks()
        self.conditions = self.inputs.conditions()
        share = len(self.conditions)
        for make in self.dice.sample(QUIRKS, self.dice.choice([1, 1, 2])):
            quirk = make(self.dice, self.folder)
            self.blocks += quirk.blocks
            if quirk.conditions:
                self.conditions += self.dice.choices(quirk.conditions, k=(share + 1) // 2)
            self.open_counts += quirk.counts * 3
            self.key_sets += quirk.key_sets * len(KEY_SETS)

    def declare_interface(self, own: Input | None) -> None:
        options = 'object({ mode = optional(string, "a") })'
        self.conditions = ["var.enabled", "!var.enabled", 'try(var.options.mode, "a") == "a"']
        if own:
            self.blocks += own.blocks
            self.conditions += own.conditions
        tier = {"condition": 'var.tier != "gold"', "error_message": '"No gold."'}
        self.blocks += [
            Block("variable tier", {"default": '"free"'}, [Block("validation", tier)]),
            Block("variable hook", {"default": '""'}),
            Block("variable agent_id", {"type": "string"}),
            Block("variable enabled", {"type": "bool", "default": "true"}),
            Block("variable options", {"type": options, "default": "{}"}),
            Block("output agent_id", {"value": "var.agent_id"}),
            Block("output active", {"value": self.dice.choice((own or self).conditions)}),
            Block("output selector", {"value": f'"module.{self.folder.name}"'}),
        ]

    def texts(self) -> TextWriter:
        return TextWriter(self.dice, self.folder, self.conditions, self.nodes)

    def condition(self) -> str:
        return self.dice.choice(self.conditions)

    def node(self, address: str) -> tuple[Node, dict[str, str]]:
        """A node without phases, and its count or for_each and agent_id arguments."""
        dice = self.dice
        options: list[tuple[str, str, list[str]]] = [
            *[("", "", [])] * 3,
            ("count", "2", ["0", "1"]),
            *[("count", f"{self.condition()} ? 1 : 0", [])] * 2,
            ("for_each", dice.choice(self.key_sets), KEYS),
        ]
        if not self.depth:
            options += [("count", count, []) for count in self.open_counts]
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
        if dice.chance(0.35):
            arguments["script"] = self.texts().expression(name)
        arguments[f"run_on_{phase}"] = dice.choice(["true", "true", "local.on"])
        if dice.fault(0.6):
            condition = self.condition()
            arguments[f"run_on_{other}"] = condition
            if dice.chance(0.6):
                arguments[f"run_on_{phase}"] = f"!({condition})"
        elif dice.fault(0.15) and not self.depth:
            arguments[f"run_on_{phase}"] = 'coder_agent.main.id != ""'
        if dice.chance(0.1):
            arguments["timeout"] = f"{self.condition()} ? 60 : {0 if dice.fault(5) else 1}"
        elif node.repetition == "count" and dice.chance(0.3):
            listed = "[60, 90][count.index]" if dice.fault(8) else "element([60, 90], count.index)"
            arguments["timeout"] = listed
        if dice.chance(0.15) and (phase == "start" or dice.fault(8)):
            arguments["start_blocks_login"] = dice.choice(["true", self.condition()])

        block = Block(f"resource coder_script {name}", arguments)
        if dice.chance(0.04):
            block.blocks.append(Block("_", {f"run_on_{phase}": arguments.pop(f"run_on_{phase}")}))
        self.blocks.append(block)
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
        if dice.chance(0.25):
            arguments["hook"] = self.texts().expression(name)
        if not self.depth:
            self.vary_call(name, arguments)
        self.blocks.append(Block(f"module {name}", arguments))
        if not node.repetition:
            self.runtimes[node.runtime].append(f"module.{name}.agent_id")
        return node

    def vary_call(self, name: str, arguments: dict[str, str]) -> None:
        dice = self.dice
        if dice.chance(0.1):
            constant = {"type": "string", "default": f'"{name}"', "const": "true"}
            self.blocks.append(Block(f"variable {name}_folder", constant))
            arguments["source"] = f'"./${{var.{name}_folder}}"'

        if dice.chance(0.1):
            arguments["depends_on"] = "[coder_agent.main]"
        elif dice.fault(2):
            arguments["tier"] = f'{self.condition()} ? "free" : "gold"'
        elif dice.fault(0.5):
            arguments["enable"] = "true"
        else:
            return

        # What these break is the linter's business only if the module's scripts are selected.
        script = {"display_name": '"last"', "script": '"true"', "run_on_start": "true"}
        script["agent_id"] = arguments["agent_id"]
        rule = {"run": f'["coder_script.after_{name}"]', "after": f'["module.{name}"]'}
        self.blocks += [
            Block(f"resource coder_script after_{name}", script),
            Block(
                f"data coder_script_order {name}", {}, [Block("rule", rule | {"phase": '"start"'})]
            ),
        ]

    def link_fragment(self) -> None:
        """Moves the last block into a file of another folder, and links to that."""
        hcl.write(self.folder / "common" / "shared.tf", [self.blocks.pop()])
        (self.folder / "shared.tf").symlink_to("common/shared.tf")

    def save(self) -> None:
        dice, overrides = self.dice, []
        for block in self.blocks if dice.chance(0.25) else []:
            names = [name for name in block.arguments if name in DECOYS]
            has_rules_alone = all(nested.header != "lifecycle" for nested in block.blocks)
            if "coder_script_order " in block.header and has_rules_alone and dice.chance(0.3):
                overrides.append(Block(block.header, {}, block.blocks))
                block.blocks = [Block("rule", {"run": '["module.no"]', "after": '["module.no"]'})]
            elif names and dice.chance(0.3):
                name = dice.choice(names)
                overrides.append(Block(block.header, {name: block.arguments[name]}))
                block.arguments[name] = DECOYS[name]
        if not self.depth and dice.chance(0.06):
            self.link_fragment()
        hcl.write(self.folder / "main.tf", self.blocks)
        if overrides and not any(block.blocks for block in overrides) and dice.chance(0.5):
            hcl.write_json(self.folder / "override.tf.json", overrides)
        elif overrides:
            hcl.write(self.folder / dice.choice(["override.tf", "a_override.tf"]), overrides)
