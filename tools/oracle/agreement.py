"""Compares a linter binary with Terraform's recorded verdicts on one random template."""

import json
from dataclasses import dataclass
from pathlib import Path

from . import conformance
from .build import open_template
from .conformance import Json, Wrong, codes

# The import only plans, so it never meets these.
AFTER_APPLY = {"cross-runtime", "unresolved-runtime", "invalid-script"}
# The oracle has no model of these checks.
UNMODELLED = ["duplicate-name", "invalid-name", "invalid-parameter", "unused-agent"]
ALLOWED = [word for code in UNMODELLED for word in ("--allow", code)]
STALLS = {"sync-deadlock", "sync-never-completes", "sync-unknown-unit"}


@dataclass
class Comparison:
    case: Path
    builds: int
    refused: int
    # The default start passes, so Coder's import would let the template's fault through.
    has_hidden_fault: bool
    has_expression_fault: bool = False
    # A wanted sync unit is never completed in some build.
    stalls: bool = False
    has_error: bool = False
    has_note: bool = False
    # A failing expression is only a warning, since the owner's groups decide if its block exists.
    is_only_assumed: bool = False
    # An error on a build that Terraform accepts, or that no user can ask for.
    false_error: str | None = None
    # A build fails or stalls, and the report has neither that finding nor an `unchecked` note.
    is_silent: bool = False
    # Another difference that no note excuses: a code, a script or a wait.
    difference: str | None = None

    def complaint(self) -> str | None:
        if self.false_error:
            return f"false error: {self.false_error}"
        if self.is_silent:
            return "silent: a build fails or stalls, and the report is clean"
        return self.difference


def has_note(found: list[Json]) -> bool:
    return "unchecked" in codes(found, "note")


def has_stall(found: list[Json]) -> bool:
    return not STALLS.isdisjoint(codes(found, "warning"))


def is_only_assumed(found: list[Json]) -> bool:
    failures = [d for d in found if d["code"] == "invalid-expression"]
    return not codes(found, "error") and any(" exists)" in d["message"] for d in failures)


def stalls(build: Json) -> bool:
    return "sync-stall" in build.get("warnings", [])


def false_witness(case: Path, found: list[Json], first: list[str]) -> str | None:
    """Terraform must refuse the very build that each error names, and allow its values."""
    with open_template(case) as template:
        for error in (d for d in found if d["severity"] == "error"):
            args = conformance.witness(error["when"]) if error["when"] else first
            errors = template.verdict(args).errors
            if not errors or "forbidden-value" in errors:
                return f"{error['code']} in {args}: the oracle gives {errors}"
    return None


def is_created_at_stop(build: Json) -> bool:
    """The oracle's stop build starts from nothing, so it creates scripts that a real one keeps."""
    return "stop" in build["args"] and "invalid-script" in build["errors"]


def compare_build(binary: str, case: Path, build: Json, result: Comparison) -> None:
    found = conformance.check(binary, case, ["--no-explore", *ALLOWED, *build["args"]])
    if codes(found, "error") and not build["errors"]:
        result.false_error = f"{codes(found, 'error')} in {build['args']}"
    elif not has_note(found) and not is_created_at_stop(build):
        conformance.compare_build(binary, case, build, found)
        if not build["errors"] and has_stall(found) != stalls(build):
            raise Wrong(
                f"build {build['args']}: {codes(found, 'warning')}, stalls: {stalls(build)}"
            )


def compare(binary: str, case: Path) -> Comparison:
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))
    builds = expected["builds"]
    faults = [
        set(build["errors"]) - (AFTER_APPLY if build["args"] in expected["imports"] else set())
        for build in builds
    ]
    refused = sum(map(bool, faults))
    result = Comparison(case, len(builds), refused, refused > 0 and not faults[0])
    result.has_expression_fault = any(
        code == "invalid-expression" or code.startswith("terraform: ")
        for code in set().union(*faults)
    )

    try:
        found = conformance.check(binary, case, ALLOWED)
        result.has_error, result.has_note = bool(codes(found, "error")), has_note(found)
        result.stalls = any(stalls(b) for b in builds if b["args"] not in expected["imports"])
        result.is_only_assumed = result.has_expression_fault and is_only_assumed(found)
        is_missed = (refused > 0 and not result.is_only_assumed) or (
            result.stalls and not has_stall(found)
        )
        result.is_silent = is_missed and not result.has_error and not result.has_note
        # An error without `when` is in every start, so also in one that gives all required values.
        result.false_error = false_witness(case, found, builds[len(expected["imports"])]["args"])

        for build in builds:
            compare_build(binary, case, build, result)
        if refused and not result.has_note:
            conformance.same_verdict("check", codes(found, "error"), set().union(*faults))
        conformance.reproduce(binary, case, ALLOWED, found)
    except Wrong as wrong:
        result.difference = str(wrong)
    return result


def summary(results: list[Comparison]) -> list[str]:
    faulty = [r for r in results if r.refused]
    sound = [r for r in results if not r.refused]
    noted = sum(r.has_note for r in results)
    return [
        f"{len(results)} templates, {sum(r.builds for r in results)} builds, "
        f"{sum(r.refused for r in results)} refused",
        f"{len(faulty)} templates have a fault, {sum(r.has_hidden_fault for r in faulty)} of them "
        f"only outside the default start; {sum(r.has_error for r in faulty)} get an error",
        f"{sum(r.has_expression_fault for r in results)} have an expression that Terraform fails "
        f"on, and {sum(r.stalls for r in results)} a sync unit that stalls",
        f"{noted} get an `unchecked` note ({noted / max(len(results), 1):.1%}), "
        f"{sum(r.has_note for r in sound)} of them without a known fault",
        f"{sum(r.is_only_assumed for r in results)} with a failing expression get a warning, "
        "which assumes that its block exists, and no error",
        f"{sum(bool(r.false_error) for r in results)} false errors, "
        f"{sum(r.is_silent for r in results)} silent, "
        f"{sum(bool(r.difference) for r in results)} other differences",
    ]
