"""The agents and dev containers of a random template."""

from pathlib import Path

from . import hcl
from .dice import Dice
from .hcl import Block

AGENT = {"os": '"linux"', "arch": '"amd64"'}


def write_runtimes(dice: Dice, folder: Path) -> tuple[list[Block], list[list[str]]]:
    """Returns the root module's blocks, and for each runtime the ways to spell its id."""
    home = '"${HOME}/src"' if dice.fault(0.3) else '"$${HOME}/src"'
    blocks = [
        Block("resource coder_agent main", AGENT | {"dir": home}),
        Block("locals", {"agent_id": "coder_agent.main.id"}),
    ]
    spellings = [["coder_agent.main.id", "local.agent_id"]]
    tokens = ["coder_agent.main.token"]
    match dice.choice(["alone", "alone", "agent", "keyed", "devcontainer", "module"]):
        case "agent":
            blocks.append(Block("resource coder_agent other", {"count": "1", **AGENT}))
            spellings.append(["coder_agent.other[0].id", "one(coder_agent.other[*].id)"])
            tokens.append("coder_agent.other[0].token")
        case "keyed":
            keys = {"for_each": 'toset(["a"])'}
            blocks.append(Block("resource coder_agent pool", keys | AGENT))
            spellings.append(['coder_agent.pool["a"].id', "values(coder_agent.pool)[0].id"])
            tokens.append("values(coder_agent.pool)[*].token")
        case "devcontainer":
            arguments = {"agent_id": "coder_agent.main.id", "workspace_folder": '"/src"'}
            blocks.append(Block("resource coder_devcontainer dev", arguments))
            spellings.append(["coder_devcontainer.dev.subagent_id"] * 5)
            if dice.fault(8):
                spellings[-1].append("coder_devcontainer.dev.id")
        case "module":
            machine = [
                Block("resource coder_agent vm", dict(AGENT)),
                Block("resource terraform_data vm", {"input": "coder_agent.vm.token"}),
                Block("output agent", {"value": "{ id = coder_agent.vm.id }"}),
            ]
            hcl.write(folder / "machine" / "main.tf", machine)
            blocks.append(Block("module machine", {"source": '"./machine"'}))
            spellings.append(["module.machine.agent.id"])
    blocks.append(Block("resource terraform_data workspace", {"input": f"[{', '.join(tokens)}]"}))
    return blocks, spellings
