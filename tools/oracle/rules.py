"""Coder's script-order rules, applied to what real Terraform planned and applied.

Slow and plain on purpose. Terraform has already done all evaluation, so this file
shares nothing with the linter and can be used to judge it.
"""

import graphlib
import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
NAME = r"[^\W\d][\w-]*"
KEY = r'\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|"(?:[^"\\]|\\.)*"'
GAP = r"(?:\s|/\*.*?\*/|(?:#|//)[^\n]*)*"
SELECTOR = re.compile(
    rf"{GAP}(coder_script|module){GAP}\.{GAP}({NAME}){GAP}(?:\[{GAP}({KEY}){GAP}\])?{GAP}"
)


class Rejected(Exception):
    """Coder refuses the rule; the argument is the diagnostic code."""


@dataclass(frozen=True)
class Script:
    address: str
    module: str
    name: str
    key: int | str | None
    phases: tuple[str, ...]
    runtime: str | None


@dataclass
class Verdict:
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    scripts: list[Json] = field(default_factory=list)
    dependencies: list[Json] = field(default_factory=list)


def declarations(outcome: Json, prefix: str) -> set[str]:
    """What the module instance at `prefix` declares, however many instances each has."""
    calls = re.findall(rf"module\.({NAME})(?:\[(?:{KEY})\])?\.", prefix)
    return set(outcome["declared"][".".join(calls)])


@dataclass
class Selection:
    direct: bool
    scripts: list[Script]


def select(text: str, prefix: str, declared: set[str], scripts: list[Script]) -> Selection:
    match = SELECTOR.fullmatch(text)
    if not match:
        raise Rejected("invalid-selector")
    kind, name, key = match.groups()
    if key is not None and (kind == "module" or (key[0] != '"' and not float(key).is_integer())):
        raise Rejected("invalid-selector")
    if f"{kind}.{name}" not in declared:
        raise Rejected("unknown-selector")
    if kind == "module":
        starts = (f"{prefix}module.{name}.", f"{prefix}module.{name}[")
        return Selection(False, [s for s in scripts if s.module.startswith(starts)])
    found = [s for s in scripts if (s.module, s.name) == (prefix, name)]
    if key is not None:
        wanted = json.loads(key) if key[0] == '"' else int(float(key))
        found = [s for s in found if s.key == wanted]
        if not found:
            raise Rejected("unknown-instance")
    return Selection(True, found)


def phase_of(explicit: str | None, selections: list[Selection]) -> str | None:
    if any(len(s.phases) != 1 for selection in selections for s in selection.scripts):
        raise Rejected("unorderable-script")
    direct = {s.phases[0] for x in selections if x.direct for s in x.scripts}
    if explicit:
        if direct - {explicit}:
            raise Rejected("phase-mismatch")
        return explicit
    if len(direct) > 1:
        raise Rejected("mixed-phase")
    phases = direct or {s.phases[0] for x in selections for s in x.scripts}
    if len(phases) > 1:
        raise Rejected("mixed-phase-module")
    return next(iter(phases), None)


def edges(rule: Json, sides: list[list[Selection]], verdict: Verdict) -> list[Json]:
    everything = sides[0] + sides[1]
    phase = phase_of(rule.get("phase"), everything)
    run, after = ({s for x in side for s in x.scripts if s.phases == (phase,)} for side in sides)
    if not rule.get("phase") and any(s.phases != (phase,) for x in everything for s in x.scripts):
        verdict.warnings.append("phase-filtered")
    if not run or not after:
        return []
    if run & after:
        raise Rejected("self-dependency")
    runtimes = {s.runtime for s in run | after}
    if None in runtimes:
        verdict.errors.append("unresolved-runtime")
    elif len(runtimes) > 1:
        verdict.errors.append("cross-runtime")
    requires = rule.get("requires") or "success"
    return [
        {
            "run": r.address,
            "after": a.address,
            "requires": requires,
            "runtime": r.runtime,
            "phase": phase,
        }
        for r in run
        for a in after
    ]


def judge(outcome: Json) -> Verdict:
    """The first error of each rule, then the errors of the graph that the other rules make."""
    if "scripts" not in outcome:
        return Verdict(errors=outcome["errors"])
    scripts = [Script(**s | {"phases": tuple(s["phases"])}) for s in outcome["scripts"]]
    verdict = Verdict(
        scripts=[
            {"address": s.address, "runtime": s.runtime, "phases": list(s.phases)}
            for s in sorted(scripts, key=lambda s: s.address)
        ]
    )
    found: dict[tuple[str, str], Json] = {}
    for prefix, rule in outcome["rules"]:
        declared = declarations(outcome, prefix)
        try:
            sides = [
                [select(t, prefix, declared, scripts) for t in rule[s]] for s in ("run", "after")
            ]
            for edge in edges(rule, sides, verdict):
                if found.setdefault((edge["run"], edge["after"]), edge) != edge:
                    verdict.errors.append("conflicting-requires")
        except Rejected as rejected:
            verdict.errors.append(str(rejected))

    waits = defaultdict(list)
    for run, after in found:
        waits[run].append(after)
    try:
        graphlib.TopologicalSorter(waits).prepare()
    except graphlib.CycleError:
        verdict.errors.append("cycle")
    if outcome["stalls"]:
        verdict.warnings.append("sync-stall")
    verdict.dependencies = [found[pair] for pair in sorted(found)]
    verdict.errors = sorted(set(verdict.errors))
    verdict.warnings = sorted(set(verdict.warnings))
    return verdict
