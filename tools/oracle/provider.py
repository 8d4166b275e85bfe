"""A stand-in for the coder/coder Terraform provider, served on a Unix socket.

It has the provider's attribute names and types (schema.json), its checks on rules, scripts and
parameter values, and the build facts that templates branch on. It creates nothing.
"""

import functools
import json
import os
import re
import uuid
from concurrent import futures
from pathlib import Path
from typing import Any

import grpc
import msgpack
from tf.gen import tfplugin_pb2 as pb
from tf.gen import tfplugin_pb2_grpc as rpc

SCHEMA = json.loads(Path(__file__).with_name("schema.json").read_text())
UNKNOWN = msgpack.ExtType(0, b"\0")
SCRIPT = "coder_script"
Values = dict[str, Any]


def unpack(value: pb.DynamicValue) -> Any:
    return msgpack.unpackb(value.msgpack, ext_hook=lambda *_: UNKNOWN)


def pack(value: Any) -> pb.DynamicValue:
    return pb.DynamicValue(msgpack=msgpack.packb(value))


def block(fields: Values) -> pb.Schema.Block:
    result = pb.Schema.Block()
    for name, field in fields.items():
        if "block" in field:
            result.block_types.add(
                type_name=name,
                block=block(field["block"]),
                nesting=pb.Schema.NestedBlock.LIST,
                min_items=field.get("min", 0),
            )
        else:
            kind = json.dumps(field["type"]).encode()
            result.attributes.add(name=name, type=kind, **{field["mode"]: True})
    return result


def rule_problems(rules: Any) -> list[str]:
    """The provider's own checks, each as 'code: detail'."""
    problems = []
    for index, rule in enumerate(rules if isinstance(rules, list) else []):
        for side in ("run", "after"):
            if rule[side] is None:
                problems.append(f"missing-argument: rule.{index}.{side}")
            if rule[side] == []:
                problems.append(f"empty-selector-list: rule.{index}.{side}")
            if isinstance(rule[side], list) and ("" in rule[side] or None in rule[side]):
                problems.append(f"empty-selector: rule.{index}.{side}")
        for name, allowed in (
            ("requires", ("success", "completion")),
            ("phase", ("start", "stop")),
        ):
            if isinstance(rule[name], str) and rule[name] not in allowed:
                problems.append(f"invalid-{name}: rule.{index}.{name} is {rule[name]!r}")
    return problems


def script_problems(script: Values) -> list[str]:
    """What the provider refuses only when it creates a script."""
    if not (script["run_on_start"] or script["run_on_stop"] or script["cron"]):
        return ["invalid-script: it never runs"]
    if script["start_blocks_login"] and not script["run_on_start"]:
        return ["invalid-script: start_blocks_login without run_on_start"]
    return []


def is_allowed(parameter: Values) -> bool:
    """Whether a user can choose the parameter's value, by its type, options and validation."""
    value, kind = parameter["value"], parameter["type"]
    try:
        decoded = json.loads(value) if kind in ("bool", "number", "list(string)") else value
    except json.JSONDecodeError:
        return False
    types = {"bool": (bool,), "number": (int, float), "list(string)": (list,)}.get(kind, (str,))
    if type(decoded) not in types:
        return False
    options = {option["value"] for option in parameter["option"]}
    chosen = set(decoded) if parameter["form_type"] == "multi-select" else {value}
    if options and not chosen <= options:
        return False
    if kind == "number" and parameter["validation"] and not isinstance(decoded, int):
        return False
    return all(
        (check["min"] is None or decoded >= check["min"])
        and (check["max"] is None or decoded <= check["max"])
        and (check["regex"] is None or re.search(check["regex"], value))
        for check in parameter["validation"]
    )


def errors(messages: list[str]) -> list[pb.Diagnostic]:
    return [pb.Diagnostic(severity=pb.Diagnostic.ERROR, summary=m) for m in messages]


def computed(fields: Values) -> Values:
    return {name: f["type"] for name, f in fields.items() if f.get("mode") == "computed"}


def filler(kind: Any) -> Any:
    if isinstance(kind, list):
        return [] if kind[0] == "list" else {}
    return {"string": str(uuid.uuid4()), "number": 0, "bool": False}[kind]


@functools.cache
def schema_of(names: frozenset[str]) -> Any:
    def schemas(kind: str) -> dict[str, pb.Schema]:
        return {n: pb.Schema(block=block(f)) for n, f in SCHEMA[kind].items() if n in names}

    return pb.GetProviderSchema.Response(
        provider=pb.Schema(block=block({"url": {"type": "string", "mode": "optional"}})),
        resource_schemas=schemas("resources"),
        data_source_schemas=schemas("data"),
    )


class Provider(rpc.ProviderServicer):  # type: ignore[misc]  # The gRPC stubs have no types.
    """One workspace build: start, stop or prebuild, with the parameter values chosen for it."""

    def __init__(self, kind: str, parameters: dict[str, str], text: str) -> None:
        self.kind = kind
        self.parameters = parameters
        # Terraform is quicker if it is told only of the types that the template's text names.
        self.types = frozenset(re.findall(r"coder_\w+", text))
        self.has_unknown_phase = False

    def GetProviderSchema(self, request: Any, context: Any) -> Any:
        return schema_of(self.types)

    def ValidateProviderConfig(self, request: Any, context: Any) -> Any:
        return pb.ValidateProviderConfig.Response()

    def ConfigureProvider(self, request: Any, context: Any) -> Any:
        return pb.ConfigureProvider.Response()

    def ValidateResourceConfig(self, request: Any, context: Any) -> Any:
        timeout = unpack(request.config).get("timeout")
        is_short = request.type_name == SCRIPT and isinstance(timeout, int | float) and timeout < 1
        problems = ["invalid-script: timeout is below 1"] if is_short else []
        return pb.ValidateResourceConfig.Response(diagnostics=errors(problems))

    def ValidateDataResourceConfig(self, request: Any, context: Any) -> Any:
        rules = unpack(request.config).get("rule")
        return pb.ValidateDataResourceConfig.Response(diagnostics=errors(rule_problems(rules)))

    def ReadDataSource(self, request: Any, context: Any) -> Any:
        values = unpack(request.config)
        for name, kind in computed(SCHEMA["data"][request.type_name]).items():
            values[name] = filler(kind)
        if request.type_name == "coder_workspace":
            values.update(
                transition="stop" if self.kind == "stop" else "start",
                start_count=int(self.kind != "stop"),
                is_prebuild=self.kind == "prebuild",
                prebuild_count=int(self.kind == "prebuild"),
                name="default",
                access_url="https://coder.example.com",
            )
        elif request.type_name == "coder_workspace_owner":
            values.update(name="default", full_name="default", email="default@example.com")
        elif request.type_name == "coder_parameter":
            values["value"] = self.parameters.get(values["name"], values["default"] or "")
            # The import gives "" to a parameter without a default, which only a validation refuses.
            is_unset = values["value"] == "" and values["default"] is None
            if (values["validation"] or not is_unset) and not is_allowed(values):
                problem = f"forbidden-value: {values['name']}"
                return pb.ReadDataSource.Response(diagnostics=errors([problem]))
        return pb.ReadDataSource.Response(state=pack(values))

    def PlanResourceChange(self, request: Any, context: Any) -> Any:
        values = unpack(request.config)
        if UNKNOWN in (values.get("run_on_start"), values.get("run_on_stop")):
            self.has_unknown_phase = True
        values.update(dict.fromkeys(computed(SCHEMA["resources"][request.type_name]), UNKNOWN))
        return pb.PlanResourceChange.Response(planned_state=pack(values))

    def ApplyResourceChange(self, request: Any, context: Any) -> Any:
        values = unpack(request.planned_state)
        if request.type_name == SCRIPT and (problems := script_problems(values)):
            return pb.ApplyResourceChange.Response(diagnostics=errors(problems))
        for name, kind in computed(SCHEMA["resources"][request.type_name]).items():
            values[name] = filler(kind)
        return pb.ApplyResourceChange.Response(new_state=pack(values))

    def StopProvider(self, request: Any, context: Any) -> Any:
        return pb.StopProvider.Response()


def serve(provider: Provider, socket: Path) -> tuple[grpc.Server, str]:
    """Starts the server; returns it and the value for TF_REATTACH_PROVIDERS."""
    server = grpc.server(futures.ThreadPoolExecutor(max_workers=4))
    rpc.add_ProviderServicer_to_server(provider, server)
    server.add_insecure_port(f"unix://{socket}")
    server.start()
    attach = {
        "Protocol": "grpc",
        "ProtocolVersion": 6,
        "Pid": os.getpid(),
        "Test": True,
        "Addr": {"Network": "unix", "String": str(socket)},
    }
    names = ("registry.terraform.io/coder/coder", "registry.terraform.io/hashicorp/coder")
    return server, json.dumps(dict.fromkeys(names, attach))
