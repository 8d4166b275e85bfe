"""Runs workspace builds of a template through real Terraform, and caches what it answers."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import configuration, outcome, terraform, units
from .provider import Provider, serve
from .rules import Verdict, judge

Json = dict[str, Any]

# Raise this when a change to this file, outcome.py or the provider makes cached answers stale.
REVISION = 4
PROVIDER_CODE = re.compile(r"([a-z]+(?:-[a-z]+)+):")
TERRAFORM_CODES = {
    "Insufficient rule blocks": "missing-rule",
    "Missing required argument": "missing-argument",
    "Unsupported argument": "unknown-argument",
    "Unsupported block type": "unknown-argument",
    "Incorrect attribute value type": "invalid-type",
    "Invalid index": "invalid-expression",
}


class RefusedError(Exception):
    """Terraform failed; the arguments are the summaries of its errors."""

    def __init__(self, *summaries: str, events: Sequence[Json] = ()) -> None:
        super().__init__(*summaries)
        self.events = events


def code_of(summary: str) -> str:
    match = PROVIDER_CODE.match(summary)
    return match[1] if match else TERRAFORM_CODES.get(summary, f"terraform: {summary}")


def flag_pairs(args: Sequence[str]) -> list[tuple[str, str]]:
    return list(zip(args[::2], args[1::2], strict=True))


def defers_a_rule(event: Json) -> bool:
    if event["type"] != "planned_change":
        return False
    return bool(event["change"]["resource"]["resource_type"] == outcome.ORDER)


def fingerprint(template: Path) -> str:
    digest = hashlib.sha256(f"{REVISION} {terraform.version()}".encode())
    for path in sorted(template.rglob("*")):
        if path.is_file() and path.name != "expected.json":
            digest.update(repr((str(path.relative_to(template)), path.read_bytes())).encode())
    return digest.hexdigest()


class Template:
    """A template to ask about. `scratch` is an empty folder for Terraform to work in."""

    def __init__(self, source: Path, root: str, scratch: Path) -> None:
        self.source = source
        self.root = root
        self.scratch = scratch
        self.work = scratch / "template" / root
        self.cache = Path(os.environ["ORACLE_CACHE"], "answers", fingerprint(source))
        self.texts: dict[tuple[str, ...], list[str]] = {}

    def verdict(self, args: Sequence[str]) -> Verdict:
        """`args` are the linter's own: --build, --param, --var and --var-file, with values."""
        pairs = sorted(flag_pairs(args), key=lambda p: p if p[0] == "--param" else ("", ""))
        entry = self.cache / hashlib.sha256(repr((self.root, pairs)).encode()).hexdigest()
        if not entry.exists():
            try:
                answer = self.ask(pairs)
            except RefusedError as refused:
                answer = {"errors": sorted(set(refused.args))}
            self.cache.mkdir(parents=True, exist_ok=True)
            partial = entry.with_suffix(f".{os.getpid()}")
            partial.write_text(json.dumps(answer))
            partial.replace(entry)
        answer = json.loads(entry.read_text())
        return judge(answer | {"errors": sorted({code_of(s) for s in answer["errors"]})})

    def ask(self, pairs: list[tuple[str, str]]) -> Json:
        kind = dict(pairs).get("--build", "start")
        parameters = dict(value.split("=", 1) for flag, value in pairs if flag == "--param")
        variables = [f"-{flag[2:]}={value}" for flag, value in pairs if flag.startswith("--var")]
        self.install_modules()

        provider = Provider(kind, parameters, configuration.all_text(self.scratch / "template"))
        server, attach = serve(provider, self.scratch / "socket")
        try:
            options = [*configuration.emptied_lists(self.work), *variables]
            options += self.as_coder_passes(attach, tuple(variables))
            options += ["-json", "-input=false", "-lock=false"]
            try:
                events = self.step(attach, "apply", "-auto-approve", *options)
            except RefusedError as refused:
                # Coder's import only plans, so a fault of the plan comes before one of the apply.
                if kind != "stop" and any(map(defers_a_rule, refused.events)):
                    self.plan(attach, options)
                raise
            if kind == "stop":
                return {"errors": []}

            state = json.loads((self.work / "terraform.tfstate").read_text())
            rules, scripts = outcome.applied_rules(state), outcome.scripts(state)
            # What was known while planning is the same in the state, so most builds need no saved
            # plan, which would take two more runs.
            if provider.has_unknown_phase or any(map(defers_a_rule, events)):
                plan = self.plan(attach, options)
                rules = outcome.planned_rules(plan)
                outcome.drop_unplanned_phases(scripts, plan)

            declared = configuration.declared(self.work)
            texts = outcome.instances(state, "coder_script")
            calls = {place["address"]: units.calls(values["script"]) for place, values in texts}
            found = {"scripts": scripts, "rules": rules, "stalls": units.stalls(calls)}
            return {"errors": [], "declared": declared, **found}
        finally:
            server.stop(0).wait()

    def plan(self, attach: str, options: list[str]) -> Json:
        self.step(attach, "plan", "-out=plan", *options)
        (plan,) = self.step(attach, "show", "-json", "plan")
        if outcome.has_unknown_selectors(plan):
            raise RefusedError("unknown-at-plan: run or after")
        return plan

    def as_coder_passes(self, attach: str, variables: tuple[str, ...]) -> list[str]:
        """Coder passes every root variable as text. That changes only those without a type."""
        names = configuration.untyped_variables(self.work)
        if names and variables not in self.texts:
            fields = ", ".join(f'"{name}" = var.{name}' for name in names)
            answer = terraform.run(
                self.work,
                "console",
                *variables,
                env={"TF_REATTACH_PROVIDERS": attach},
                given=f"nonsensitive(sensitive(jsonencode({{ {fields} }})))",
            ).stdout
            encoded = re.search(r'^".*"$', answer, re.MULTILINE)
            values = json.loads(json.loads(encoded[0])) if encoded else {}
            self.texts[variables] = [
                f"-var={name}={json.dumps(value, separators=(',', ':'), ensure_ascii=False)}"
                for name, value in values.items()
                if value is not None and not isinstance(value, str)
            ]
        return self.texts.get(variables, [])

    def install_modules(self) -> None:
        if not self.work.exists():
            shutil.copytree(self.source, self.scratch / "template", symlinks=True)
        has_calls = any(name.startswith("module.") for name in configuration.selectable(self.work))
        if has_calls and not (self.work / ".terraform").exists():
            done = terraform.run(self.work, "get", "-no-color")
            if done.returncode:
                shutil.rmtree(self.work / ".terraform", ignore_errors=True)
                summaries = re.findall(r"^Error: (.*)", done.stderr, re.MULTILINE)
                raise RefusedError(*summaries or [done.stderr])

    def step(self, attach: str, *words: str) -> list[Json]:
        """Runs a command on a workspace that does not exist yet; returns its JSON lines."""
        (self.work / "terraform.tfstate").unlink(missing_ok=True)
        done = terraform.run(self.work, *words, env={"TF_REATTACH_PROVIDERS": attach})
        events = [json.loads(line) for line in done.stdout.splitlines()]
        if done.returncode:
            summaries = [e["diagnostic"]["summary"] for e in events if e["@level"] == "error"]
            if not summaries:
                raise RuntimeError(f"terraform {words[0]} failed in {self.source}: {done.stderr}")
            raise RefusedError(*summaries, events=events)
        return events


@contextmanager
def open_template(source: Path, root: str = ".") -> Iterator[Template]:
    with tempfile.TemporaryDirectory() as scratch:
        yield Template(source, root, Path(scratch))
