"""Compares a linter binary with a case: a folder with a template and an expected.json."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Wrong(Exception):
    """The linter and the case disagree."""


def run(binary: str, root: Path, *words: str) -> tuple[int, Json]:
    env = {k: v for k, v in os.environ.items() if not k.startswith("TF_")}
    command = [binary, *words, "--format", "json"]
    try:
        done = subprocess.run(
            command, cwd=root, env=env, capture_output=True, text=True, timeout=20
        )
        return done.returncode, json.loads(done.stdout)
    except subprocess.TimeoutExpired:
        raise Wrong(f"`{' '.join(words)}` took over 20 s") from None
    except json.JSONDecodeError:
        raise Wrong(
            f"`{' '.join(words)}` printed no JSON: exit {done.returncode}, {done.stderr[:200]!r}"
        ) from None


def check(binary: str, root: Path, args: list[str]) -> list[Json]:
    status, report = run(binary, root, "check", *args)
    found: list[Json] = report["diagnostics"]
    if status != int(bool(codes(found, "error"))):
        raise Wrong(f"check {args}: exit {status} with errors {codes(found, 'error')}")
    return found


def codes(found: list[Json], severity: str) -> list[str]:
    return sorted(d["code"] for d in found if d["severity"] == severity)


def same_verdict(label: str, reported: list[str], expected: set[str]) -> None:
    """The oracle stops at a rule's first error, so the linter may report more, never fewer."""
    # Terraform's own errors have no code of ours, so any error matches them.
    coded = {code for code in expected if not code.startswith("terraform: ")}
    if bool(reported) != bool(expected) or not coded <= set(reported):
        raise Wrong(f"{label}: errors {reported}, expected {sorted(expected)}")


def compare_build(binary: str, root: Path, build: Json, found: list[Json]) -> None:
    """`found` is what `check --no-explore` reports in that build."""
    args = build["args"]
    same_verdict(f"build {args}", codes(found, "error"), set(build["errors"]))
    if build["errors"] or "stop" in args:
        return
    if ("phase-filtered" in codes(found, "warning")) != ("phase-filtered" in build["warnings"]):
        raise Wrong(
            f"build {args}: warnings {codes(found, 'warning')}, expected {build['warnings']}"
        )
    _, graph = run(binary, root, "graph", *args)
    if graph.get("possible_scripts") or graph.get("possible_dependencies"):
        return
    for part, fields in (
        ("scripts", ("address", "runtime", "phases")),
        ("dependencies", ("run", "after", "requires", "runtime", "phase")),
    ):
        got, want = (
            [json.dumps([x[f] for f in fields]) for x in side[part]] for side in (graph, build)
        )
        if sorted(got) != sorted(want):
            extra, missing = sorted(set(got) - set(want)), sorted(set(want) - set(got))
            raise Wrong(f"graph {args}: {part}: missing {missing[:2]}, extra {extra[:2]}")


def span_text(root: Path, span: Json) -> str:
    line: str = (
        (root / span["file"])
        .read_bytes()
        .decode("utf-8-sig")
        .split("\n")[span["start"]["line"] - 1]
    )
    single = span["end"]["line"] == span["start"]["line"]
    return line[span["start"]["column"] - 1 : span["end"]["column"] - 1 if single else None]


def matches(root: Path, got: Json, want: Json) -> bool:
    def covers(span: Json) -> bool:
        same_file = os.path.normpath(span["file"]) == want["file"]
        return bool(same_file and span["start"]["line"] <= want["line"] <= span["end"]["line"])

    return (
        (got["code"], got["severity"]) == (want["code"], want["severity"])
        and any(covers(span) for span in [got, *got["related"]])
        and ("text" not in want or span_text(root, got).strip('"') == want["text"])
        and want.get("mentions", "") in f"{got['message']} {got['help'] or ''}"
    )


def witness(when: Json) -> list[str]:
    args = ["--build", when["build"]] if when.get("build") else []
    for flag, key in (("--param", "parameters"), ("--var", "variables")):
        for name, value in when[key].items():
            args += [flag, f"{name}={value}"]
    return args


def judge(binary: str, case: Path) -> None:
    """Raises `Wrong` unless the binary gives what the case expects."""
    expected = json.loads((case / "expected.json").read_text())
    root, args = case / expected.get("root", "."), expected.get("args", [])
    for build in expected.get("builds", []):
        compare_build(binary, root, build, check(binary, root, ["--no-explore", *build["args"]]))
    found = check(binary, root, args)
    if expected.get("all_builds"):
        same_verdict(
            "check", codes(found, "error"), {e for b in expected["builds"] for e in b["errors"]}
        )
    if "diagnostics" in expected:
        for want in expected["diagnostics"]:
            if not any(matches(root, got, want) for got in found):
                seen = [(d["severity"], d["code"], d["file"], d["start"]["line"]) for d in found]
                raise Wrong(f"no diagnostic like {want}; got {seen}")
        for severity in ("error", "warning") if expected.get("quiet") else ("error",):
            wanted = codes(expected["diagnostics"], severity)
            if codes(found, severity) != wanted:
                raise Wrong(f"{severity}s {codes(found, severity)}, expected {wanted}")
    reproduce(binary, root, args, found)


def reproduce(binary: str, root: Path, args: list[str], found: list[Json]) -> None:
    for got in found:
        if got["severity"] == "error" and got["when"]:
            again = check(binary, root, ["--no-explore", *args, *witness(got["when"])])
            if got["code"] not in codes(again, "error"):
                raise Wrong(f"{got['code']}: its `when` does not show it: {got['when']}")
