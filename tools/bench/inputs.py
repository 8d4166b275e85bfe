"""Templates to time: real ones with a rule added, and generated ones of any size."""

import json
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

Files = dict[str, str]
AGENT = 'resource "coder_agent" "main" {}\n'


def script(
    name: str, more: str = "", agent: str = "coder_agent.main.id", text: str = "true"
) -> str:
    lines = [f"agent_id     = {agent}", f'display_name = "{name}"']
    lines.append(f"script       = {json.dumps(text)}")
    body = "".join(f"  {line}\n" for line in [*lines, "run_on_start = true", more] if line)
    return f'resource "coder_script" "{name}" {{\n{body}}}\n\n'


def rule(run: list[str], after: list[str]) -> str:
    lines = [f"run   = {json.dumps(run)}", f"after = {json.dumps(after)}", 'phase = "start"']
    return "  rule {\n" + "".join(f"    {line}\n" for line in lines) + "  }\n"


def order(rules: Iterable[str], name: str = "bench") -> str:
    return f'data "coder_script_order" "{name}" {{\n' + "".join(rules) + "}\n"


def write(folder: Path, files: Files) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def commit(folder: Path) -> None:
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=all"]):
        subprocess.run([*git, *command], cwd=folder, check=True)


def with_rules(repository: Path, copy: Path) -> list[Path]:
    """Copies a repository, and in each template has every module wait for a new script."""
    shutil.copytree(repository, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    (copy / ".git").mkdir()
    templates = []
    for main in sorted(copy.rglob("main.tf")):
        text = main.read_text()
        if found := re.search(r'^resource "coder_agent" "([\w-]+)"', text, re.M):
            agent = f"one(coder_agent.{found[1]}[*].id)"
            calls = [f"module.{name}" for name in re.findall(r'^module "([\w-]+)"', text, re.M)]
            added = script("bench_first", agent=agent) + script("bench_next", agent=agent)
            waiting = ["coder_script.bench_next", *calls]
            added += order([rule(waiting, ["coder_script.bench_first"])])
            main.write_text(f"{text}\n{added}")
            templates.append(main.parent)
    return templates


def chain(size: int, closed: bool = False, prefix: str = "step") -> Files:
    """Each script waits for the one before. Another `prefix` misspells every selector."""
    names = [f"coder_script.{prefix}_{n}" for n in range(size)]
    rules = (rule([names[n]], [names[n - 1]]) for n in range(0 if closed else 1, size))
    return {"main.tf": AGENT + "".join(script(f"step_{n}") for n in range(size)) + order(rules)}


def templates(size: int) -> Files:
    return {f"template_{n}/main.tf": chain(10)["main.tf"] for n in range(size)}


def edges(size: int) -> Files:
    """Rules of 10 by 10 scripts, each group waiting for the one before."""
    groups = range(size // 100 + 1)
    rules = (rule([f"coder_script.group_{n}"], [f"coder_script.group_{n - 1}"]) for n in groups[1:])
    scripts = "".join(script(f"group_{n}", "count        = 10") for n in groups)
    return {"main.tf": AGENT + scripts + order(rules)}


def racing(size: int) -> Files:
    """Pairs of scripts, of which one enters the folder that the other clones."""
    text = AGENT
    for n in range(size // 2):
        text += script(f"clone_{n}", text=f"git clone https://example.com/{n}.git ~/code-{n}")
        text += script(f"build_{n}", text=f"cd ~/code-{n} && make")
    return {"main.tf": text}


def optional(size: int) -> Files:
    """Each script has a checkbox of its own."""
    text = AGENT
    for n in range(size):
        text += f'data "coder_parameter" "box_{n}" {{\n  name    = "box_{n}"\n'
        text += '  type    = "bool"\n  default = true\n}\n'
        count = f"count = data.coder_parameter.box_{n}.value ? 1 : 0"
        text += script(f"tool_{n}", count, text=f"git clone https://example.com/{n}.git ~/{n}")
    return {"main.tf": text}


def recorded(size: int) -> Files:
    """A chain, and Coder's record of a start in which each script took a second."""

    def moment(second: int) -> str:
        return f"2026-01-01T{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}Z"

    same = {"workspace_agent_name": "main", "stage": "start", "exit_code": 0, "status": "ok"}
    rows = [
        same | {"display_name": f"step_{n}", "started_at": moment(n), "ended_at": moment(n + 1)}
        for n in range(size)
    ]
    return chain(size) | {"timings.json": json.dumps({"agent_script_timings": rows})}


def sync_chain(size: int) -> Files:
    """Each script waits for the unit of the one before."""
    text = AGENT
    for n in range(size):
        wants = [f"coder exp sync want u{n} u{n - 1}"] if n else []
        lines = [f"trap 'coder exp sync complete u{n}' EXIT", *wants, f"coder exp sync start u{n}"]
        text += script(f"step_{n}", text="\n".join([*lines, "make"]))
    return {"main.tf": text}


def as_revisions(old: Files, new: Files) -> Files:
    sides = (("old", old), ("new", new))
    return {f"{side}/{name}": text for side, files in sides for name, text in files.items()}


def revisions(size: int) -> Files:
    """A chain, and the same without every tenth rule."""
    old = chain(size)["main.tf"]
    new = re.sub(r'  rule \{\n    run   = \["coder_script.step_\d*5"\][^}]*\}\n', "", old)
    return as_revisions({"main.tf": old}, {"main.tf": new})


def reversed_chain(size: int) -> Files:
    old = chain(size)["main.tf"]
    new = old.replace("run   =", "@").replace("after =", "run   =").replace("@", "after =")
    return as_revisions({"main.tf": old}, {"main.tf": new})


def changed_templates(size: int) -> Files:
    one = revisions(10)
    return {
        name.replace("/", f"/template_{n}/"): text
        for n in range(size)
        for name, text in one.items()
    }
