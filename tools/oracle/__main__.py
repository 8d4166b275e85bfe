"""What real Terraform and a model of Coder's rules make of a template."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TypeVar

from . import agreement, cases, conformance, expressions, terraform
from .build import open_template

PROJECT = Path(__file__).resolve().parents[2]
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    options: argparse.Namespace, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    with ProcessPoolExecutor(options.jobs) as pool:
        yield from pool.map(work, items)


def build(options: argparse.Namespace) -> bool:
    with open_template(options.template) as template:
        print(cases.dump(asdict(template.verdict(options.args))))
    return True


def record_cases(options: argparse.Namespace) -> bool:
    found = cases.find(options.folders)
    changes = zip(found, in_parallel(options, cases.refresh, found), strict=True)
    changed = [os.path.relpath(case) for case, is_changed in changes if is_changed]
    print(*changed, f"{len(changed)} of {len(found)} cases changed", sep="\n")
    return bool(found)


def record_expressions(options: argparse.Namespace) -> bool:
    files = sorted((PROJECT / "testdata" / "expressions").glob("*.txt"))
    total = sum(in_parallel(options, expressions.refresh, files))
    print(f"{total} expressions recorded with Terraform {terraform.version()}")
    return total > 0


def failure(binary: str, case: Path) -> str | None:
    try:
        conformance.judge(binary, case)
    except conformance.Wrong as wrong:
        return f"{os.path.relpath(case)}: {wrong}"
    return None


def conform(options: argparse.Namespace) -> bool:
    found = cases.find(options.folders)
    failed = list(filter(None, in_parallel(options, partial(failure, options.binary), found)))
    print(*failed, f"{len(found) - len(failed)} of {len(found)} cases pass", sep="\n")
    return bool(found) and not failed


def seeds(options: argparse.Namespace) -> range:
    return range(options.seed, options.seed + options.count)


def is_recorded(out: Path, seed: int) -> bool:
    return (cases.random_case(out, seed) / "expected.json").exists()


def record_random(options: argparse.Namespace) -> bool:
    missing = [seed for seed in seeds(options) if not is_recorded(options.out, seed)]
    written = list(in_parallel(options, partial(cases.write_random, options.out), missing))
    print(f"{len(written)} templates recorded with Terraform {terraform.version()}")
    return True


def agree(options: argparse.Namespace) -> bool:
    recorded = [seed for seed in seeds(options) if is_recorded(options.out, seed)]
    found = [cases.random_case(options.out, seed) for seed in recorded]
    results = []
    for result in in_parallel(options, partial(agreement.compare, options.binary), found):
        results.append(result)
        if complaint := result.complaint():
            print(f"{os.path.relpath(result.case)}: {complaint}", flush=True)
    print(*agreement.summary(results), sep="\n")
    return bool(results) and not any(result.complaint() for result in results)


def program(text: str) -> str:
    if not (Path(text).is_file() and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not a program; run `cargo build` first")
    return str(Path(text).resolve())


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="tools/oracle/run", description=__doc__)
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    all_cases = [PROJECT / "testdata" / "cases"]

    def command(
        name: str, run: Callable[[argparse.Namespace], bool], summary: str
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(run=run)
        sub.add_argument("--jobs", type=int, help="how many processes (default: one for each core)")
        return sub

    sub = command("build", build, "print the verdict and the graph of one build")
    sub.add_argument("template", type=folder)
    sub.add_argument("args", nargs=argparse.REMAINDER, help="--build, --param, --var, --var-file")
    sub = command("cases", record_cases, "regenerate the `builds` of expected.json files")
    sub.add_argument("folders", nargs="*", type=folder, default=all_cases)
    command("expressions", record_expressions, "regenerate the answers in testdata/expressions")
    sub = command("conform", conform, "compare a binary with recorded cases")
    sub.add_argument("binary", type=program)
    sub.add_argument("folders", nargs="*", type=folder, default=all_cases)

    record = command("record", record_random, "write random templates with Terraform's verdicts")
    compare = command(
        "agree", agree, "compare a binary with the random templates that are recorded"
    )
    compare.add_argument("binary", type=program)
    for sub in (record, compare):
        sub.add_argument("--seed", type=int, default=1000, help="the first seed (default: 1000)")
        sub.add_argument("--count", type=int, default=300, help="how many seeds (default: 300)")
        out = PROJECT / "target" / "oracle"
        sub.add_argument("--out", type=Path, default=out, help="their folder (target/oracle)")
    return top


if __name__ == "__main__":
    arguments = parser().parse_args()
    sys.exit(0 if arguments.run(arguments) else 1)
