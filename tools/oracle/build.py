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

from . import outcome, terraform
from .provider import Provider, serve
from .rules import Verdict, judge

Json = dict[str, Any]

# Raise this when a change to this file, outcome.py or the provider makes cached answers stale.
REVISION = 1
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


def code_of(summary: str) -> str:
    match = PROVIDER_CODE.match(summary)
    return match[1] if match else TERRAFORM_CODES.get(summary, f"terraform: {summary}")


def flag_pairs(args: Sequence[str]) -> list[tuple[str, str]]:
    return list(zip(args[::2], args[1::2], strict=True))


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
        self.declared: dict[str, list[str]] | None = None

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
        options = [f"-{flag[2:]}={value}" for flag, value in pairs if flag.startswith("--var")]
        options += ["-json", "-input=false", "-lock=false"]
        self.install_modules()
        server, attach = serve(Provider(kind, parameters), self.scratch / "socket")
        try:
            events = self.step(attach, "apply", "-auto-approve", *options)
            if kind == "stop":
                return {"errors": []}
            saved = (self.work / "terraform.tfstate").read_text()
            state = json.loads(saved)
            rules = outcome.applied_rules(state)
            # A rule that was read while planning is the same in the state, so most builds need
            # no saved plan, which would take two more runs.
            deferred = any(
                event["type"] == "planned_change"
                and event["change"]["resource"]["resource_type"] == outcome.ORDER
                for event in events
            )
            if deferred or self.declared is None:
                self.step(attach, "plan", "-out=plan", *options)
                (plan,) = self.step(attach, "show", "-json", "plan")
                self.declared = outcome.declared(plan["configuration"]["root_module"])
                if outcome.has_unknown_selectors(plan):
                    raise RefusedError("unknown-at-plan: run or after")
                rules = outcome.planned_rules(plan)
            scripts = outcome.scripts(state)
            return {"errors": [], "scripts": scripts, "rules": rules, "declared": self.declared}
        finally:
            server.stop(0).wait()

    def install_modules(self) -> None:
        if not self.work.exists():
            shutil.copytree(self.source, self.scratch / "template", symlinks=True)
        if not (self.work / ".terraform").exists():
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
            raise RefusedError(*summaries)
        return events


@contextmanager
def open_template(source: Path, root: str = ".") -> Iterator[Template]:
    with tempfile.TemporaryDirectory() as scratch:
        yield Template(source, root, Path(scratch))
