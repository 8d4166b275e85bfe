"""Reads scripts and rules out of Terraform's state and plan."""

import json
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]
ORDER = "coder_script_order"


def spelled(key: int | str) -> str:
    """An instance key as Terraform writes it in an address, which its state does not hold."""
    if isinstance(key, int):
        return str(key)

    def escaped(character: str) -> str:
        if character in '\n\r\t"\\':
            return json.dumps(character)[1:-1]
        if character.isprintable():
            return character
        code = ord(character)
        return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"

    return '"' + "".join(map(escaped, key)).replace("${", "$${").replace("%{", "%%{") + '"'


def instances(state: Json, kind: str) -> Iterator[tuple[Json, Json]]:
    """Where each instance of a type is, and its attributes. `module` is '' or like 'module.a.'."""
    for resource in state["resources"]:
        if resource["type"] != kind:
            continue
        prefix = resource["module"] + "." if "module" in resource else ""
        for instance in resource["instances"]:
            name, key = resource["name"], instance.get("index_key")
            index = "" if key is None else f"[{spelled(key)}]"
            address = f"{prefix}{kind}.{name}{index}"
            place = {"address": address, "module": prefix, "name": name, "key": key}
            yield place, instance["attributes"]


def scripts(state: Json) -> list[Json]:
    runtimes = {
        values[attribute]: place["address"]
        for kind, attribute in (("coder_agent", "id"), ("coder_devcontainer", "subagent_id"))
        for place, values in instances(state, kind)
    }
    return [
        {
            **place,
            "phases": [phase for phase in ("start", "stop") if values[f"run_on_{phase}"]],
            "runtime": runtimes.get(values["agent_id"]),
        }
        for place, values in instances(state, "coder_script")
    ]


def applied_rules(state: Json) -> list[tuple[str, Json]]:
    return [(p["module"], rule) for p, values in instances(state, ORDER) for rule in values["rule"]]


def planned_rules(plan: Json) -> list[tuple[str, Json]]:
    """The rules as Coder's import sees them, where a value known only after apply is absent."""

    def walk(module: Json) -> Iterator[tuple[str, Json]]:
        prefix = module["address"] + "." if "address" in module else ""
        for resource in module.get("resources", []):
            if resource["type"] == ORDER:
                yield from ((prefix, rule) for rule in resource["values"]["rule"])
        for child in module.get("child_modules", []):
            yield from walk(child)

    read = plan.get("prior_state", {}).get("values", {}).get("root_module", {})
    return [*walk(read), *walk(plan["planned_values"]["root_module"])]


def has_unknown_selectors(plan: Json) -> bool:
    def unknown(marks: Any) -> bool:
        # `marks` mirrors a data source's rules, with true where the plan lacks a value.
        if not isinstance(marks, list):
            return bool(marks)
        return any("true" in json.dumps([rule.get("run"), rule.get("after")]) for rule in marks)

    return any(
        change["type"] == ORDER and unknown(change["change"]["after_unknown"].get("rule"))
        for change in plan.get("resource_changes", [])
    )


def drop_unplanned_phases(applied: list[Json], plan: Json) -> None:
    """The import reads a flag that is known only after apply as false, which may leave no phase."""
    planned = {
        change["address"]: change["change"]["after"] for change in plan.get("resource_changes", [])
    }
    for script in applied:
        if not any(planned[script["address"]].get(f"run_on_{p}") for p in ("start", "stop")):
            script["phases"] = []
