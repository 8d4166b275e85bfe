"""Every function and operator, with large arguments, inside a loop of a million rounds.

Each template is about 1 KB and must end within 2 s and 500 MB. To run the sweep alone:

    python3 -m tools.bench.sweep target/release/orderlint [WORD]

With a word, only the shapes whose expressions contain it are run.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .hostile import needing
from .inputs import Files, write
from .table import heading, row

MOST_SECONDS = 2
MOST_MEGABYTES = 500
SHOWN = 5


def repeated(text: str, times: int) -> str:
    """An expression for `text` many times over. It takes two rounds, which costs few steps."""
    expression = json.dumps(text, ensure_ascii=False)
    first = min(times, 100)
    for factor in (first, times // first):
        expression = f'replace(format("%{factor}s", ""), " ", {expression})'
    return expression


def nested(opening: str, inner: str, closing: str, depth: int) -> str:
    return opening * depth + inner + closing * depth


# The large values, as locals. A template gets those that its expression names.
LOCALS = {
    "text": repeated("a", 200_000),
    "words": repeated("ab <c>\n", 10_000),
    "wide": repeated("é😀ß", 10_000),
    "marks": repeated("a\u0316\u0301", 10_000),
    "digits": repeated("7", 100_000),
    "folders": repeated("a/", 2_000),
    "detour": repeated("d/../", 40),
    "huge": "1e999",
    "tiny": "1e-999",
    "long": f'tonumber("0.${{{repeated("7", 900)}}}")',
    "spelled": '"7e-999"',
    "numbers": "range(1000)",
    "fractions": "flatten([for i in range(50) : [1e999, 1e-999, i / 7]])",
    "strings": '[for i in range(1000) : "s${i * 7919 % 1000}"]',
    "texts": '[for i in range(4) : "${local.text}${i}"]',
    "objects": '[for i in range(300) : { a = i, ("k${i % 2}") = "x" }]',
    "nulls": "[for i in range(1000) : true ? null : { a = [1], b = { c = 2 }, d = 3 }]",
    "deep": nested("[", "range(100)", "]", 50),
    "sets": nested("toset([", "range(100)", "])", 20),
    "ids": "coder_script.many[*].id",
    "resources": "coder_script.many",
    "members": "concat(local.strings, data.external.unknown.result)",
    "inputs": "[for i in range(1000) : data.coder_parameter.free.value]",
    "map": '{ for i in range(1000) : "k${i}" => "v" }',
    "keys": '{ for i in range(4) : "${local.text}${i}" => i }',
    "lists": "{ (local.text) = [for i in range(100) : tostring(i)] }",
    "secret": "var.secret",
}

# What an expression needs besides locals, by a word that shows it.
BLOCKS = {
    "coder_script.many": 'resource "coder_script" "many" {\ncount = 1000\nrun_on_start = true\n}\n',
    "data.external": 'data "external" "unknown" {}\n',
    "data.coder_parameter": 'data "coder_parameter" "free" {\nname = "p"\ndefault = "a"\n}\n',
    "var.secret": 'variable "secret" {\ntype = string\ndefault = "s"\nsensitive = true\n}\n',
}

# For each kind of parameter: a small argument, and the locals that are large ones.
TEXTS = ["text", "words", "wide", "marks", "digits", "tiny"]
NUMBERS = ["huge", "tiny", "long", "spelled", "digits"]
LISTS = ["numbers", "fractions", "strings", "texts", "objects", "nulls", "deep", "sets"]
UNKNOWN_LISTS = ["ids", "resources", "members", "inputs"]
MAPS = ["map", "keys", "lists"]
KINDS = {
    "T": ('"a"', TEXTS),
    "N": ("2", NUMBERS),
    "L": ('["a"]', LISTS + UNKNOWN_LISTS),
    "M": ('{ a = "b" }', MAPS),
    "P": ('"d"', ["folders", "detour", "text"]),
    "A": ('"a"', ["text", "wide", "tiny", "objects", "nulls", "deep", "keys", "resources"]),
}

FUNCTIONS = {
    "T": "base64decode base64encode base64sha256 base64sha512 chomp csvdecode jsondecode lower "
    "md5 sha1 sha256 sha512 strrev title tobool trimspace upper urlencode yamldecode",
    "TT": "endswith regex regexall split startswith strcontains trim trimprefix trimsuffix",
    "TTT": "replace",
    "TNN": "substr",
    "NT": "indent",
    "TN": "parseint",
    "TL": "join",
    "TM": "templatestring",
    "N": "abs ceil floor signum tonumber",
    "NN": "log max min pow",
    "NNN": "range",
    "L": "alltrue anytrue compact distinct flatten one reverse sort sum tolist toset",
    "LL": "coalescelist concat setintersection setproduct setsubtract setunion zipmap",
    "LLL": "matchkeys",
    "LN": "chunklist element",
    "LNN": "slice",
    "LA": "contains index",
    "M": "keys tomap transpose values",
    "MM": "merge",
    "MTA": "lookup",
    "A": "ephemeralasnull jsonencode length nonsensitive sensitive tostring try yamlencode",
    "AA": "coalesce",
    "P": "abspath basename dirname file filebase64 fileexists filesha256 pathexpand",
    "PP": "fileset",
    "PM": "templatefile",
}

# Operators and other forms. Each `@` takes an argument of the next kind.
FORMS = {
    "NN": ["@ + @", "@ - @", "@ * @", "@ / @", "@ % @", "@ < @"],
    "N": ["-@", "local.numbers[@]", 'format("%f %[1]b %[1]v", @)'],
    "AA": ["@ == @", "j > 1 ? @ : @", "data.external.unknown.result ? @ : @"],
    "A": ['format("%v %[1]q %[1]9s", @)', "{ (var.secret) = @ }"],
    "T": ['"a${@}"', "{ (@) = 1 }", "local.keys[@]", "!@", 'format(@, "a")'],
    "L": [
        "[for v in @ : v]",
        "{ for k, v in @ : j => v... }",
        "@[*]",
        '"%{ for v in @ }a%{ endfor }"',
        "max(@...)",
        'formatlist("%[1]v%[1]s", @)',
        "convert(@, list(object({ a = optional(list(any), [1]), b = optional(any) })))",
        "convert(@, set(any))",
    ],
    "M": ["[for k, v in @ : k]", "@.missing"],
}

# Shapes that need arguments of their own.
PARTICULAR = [
    'regexall("(a{30}){30}${i}x${j}", "")',
    'regexall("${i}x${j}", "")',
    'regexall("(?i)[\\\\S\\\\pL]${i}x${j}", "")',
    'regexall("(?i)[é-😀]${i}x${j}", "")',
    'regexall("a*b|a", local.text)',
    'regexall("a*b|a", substr(local.text, 0, 2000))',
    'regexall("[ab ]*a[^x]{20}$", local.words)',
    f'regexall("{"(.?)" * 30}", local.words)',
    'replace(local.words, "/(a)/", "$1$1$1$1$1$1$1$1")',
    'replace(local.words, "", "a")',
    'split("", local.text)',
    'formatlist("%[1]s%[1]s%.0s", range(1000), local.text)',
    'format("%100000s", "a")',
    "range(0, 1, 0.001)",
    "range(1e999, 2e999, 1)",
    "setproduct(local.numbers, range(30))",
    "setproduct(toset(local.strings), range(30))",
    'fileset("d", "**/{a,b}*${i}x${j}")',
    'fileexists("${local.detour}${i}/${j}")',
    'templatefile("d/t", { list = local.numbers })',
    'filesha512("d/t")',
]

# Documents, which are built once and decoded in each round.
DOCUMENTS = [
    ("jsondecode", "[", "1,", "1]"),
    ("jsondecode", "[", '{"a":{}},', "1]"),
    ("jsondecode", "[", "1e999,0.1,", "1]"),
    ("yamldecode", "[", "[],", "1]"),
    ("yamldecode", "", "- a: 1e999\n", ""),
    ("yamldecode", "- &a {a: [1, 2, 3]}\n", "- {<<: *a}\n", ""),
    ("csvdecode", "a,b\n", "1,2\n", ""),
    ("csvdecode", "a" * 200 + "\n", "1\n", ""),
]

# Values that are kept, each in a local of its own, to fill the memory.
HOARDED = ['"a"', "{ a = 1 }", "[]", "1", "data.external.unknown.result.a", "coder_script.a.id"]


def arguments(kinds: str) -> Iterator[list[str]]:
    """Each large argument in each place, and then in all places of its kind at once."""
    small = [KINDS[kind][0] for kind in kinds]
    for place, kind in enumerate(kinds):
        for name in KINDS[kind][1]:
            large = f"local.{name}"
            yield [*small[:place], large, *small[place + 1 :]]
            if kinds.count(kind) > 1 and place == kinds.index(kind):
                yield [large if other == kind else KINDS[other][0] for other in kinds]


def expressions() -> Iterator[str]:
    for kinds, names in FUNCTIONS.items():
        for name in names.split():
            yield from (f"{name}({', '.join(given)})" for given in arguments(kinds))

    for kinds, forms in FORMS.items():
        for form in forms:
            for given in arguments(kinds):
                first, *rest = form.split("@")
                yield first + "".join(one + after for one, after in zip(given, rest, strict=True))
    yield from PARTICULAR


def template(locals_: str) -> Files:
    """Adds the locals and blocks that `locals_` names, directly or not."""
    while missing := [
        name
        for name in LOCALS
        if re.search(rf"local\.{name}\b", locals_) and f"\n{name} = " not in locals_
    ]:
        locals_ += "".join(f"\n{name} = {LOCALS[name]}" for name in missing)

    blocks = "".join(block for word, block in BLOCKS.items() if word in locals_)
    return needing(locals_) | {"more.tf": blocks, "d/t": "%{ for v in list }${v}%{ endfor }" * 10}


def looped(expression: str) -> str:
    """`can` keeps a round that fails from ending the loop."""
    inner = f"[for j in range(1000) : can({expression})]"
    return f"x = length([for i in range(1000) : length({inner})])"


def shapes() -> Iterator[tuple[str, Files]]:
    for expression in expressions():
        yield expression, template(looped(expression))

    for function, start, item, end in DOCUMENTS:
        for times in (1_000, 40_000, 1_000_000):
            text = f'join("", [{json.dumps(start)}, {repeated(item, times)}, {json.dumps(end)}])'
            loop = looped(f"{function}(local.document)")
            yield f"{function} of {times:,} times {item!r}", template(f"document = {text}\n{loop}")

    for value in HOARDED:
        hoard = f"[for i in local.numbers : [for j in range(200) : {value}]]"
        names = [f"h{n}" for n in range(10)]
        lengths = ", ".join(f"length(local.{name})" for name in names)
        hoards = "".join(f"{name} = {hoard}\n" for name in names)
        yield f"many of {value}", template(f"{hoards}x = max({lengths})")


@dataclass(frozen=True)
class Run:
    shape: str
    seconds: float
    megabytes: float
    ending: str

    @property
    def is_within_bounds(self) -> bool:
        return self.seconds <= MOST_SECONDS and self.megabytes <= MOST_MEGABYTES


def run_one(binary: str, shape: str, folder: Path) -> Run:
    """One run, by its processor time. A run that does not end is stopped after a minute."""
    command = ["sh", "-c", 'ulimit -t 60; exec "$0" --format=json', binary]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        report = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)

    if process.returncode in (0, 1):
        codes = sorted({found["code"] for found in json.loads(report)["diagnostics"]})
        ending = ", ".join(f"`{code}`" for code in codes) or "no problems"
    else:
        ending = f"status {process.returncode}"

    # Linux counts in kilobytes, and macOS in bytes.
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(shape, usage.ru_utime + usage.ru_stime, peak / 1e6, ending)


def sweep(binary: str, scratch: Path, word: str = "") -> list[Run]:
    folder = scratch / "sweep"
    chosen = ((shape, files) for shape, files in shapes() if word in shape)
    return [run_one(binary, shape, write(folder, files)) for shape, files in chosen]


def report(runs: list[Run]) -> None:
    heading("How the sweep's templates end", "Templates")
    for ending, count in Counter(one.ending for one in runs).most_common():
        row(ending, f"{count:,}")
    past = [one for one in runs if not one.is_within_bounds]
    row(f"Past {MOST_SECONDS} s or {MOST_MEGABYTES} MB", len(past))

    slowest = sorted(runs, key=lambda one: -one.seconds)[:SHOWN]
    largest = sorted(runs, key=lambda one: -one.megabytes)[:1]
    heading("The slowest, and the largest", "Processor time", "Memory")
    for one in dict.fromkeys([*slowest, *past, *largest]):
        shape = one.shape.replace("|", "\\|")
        row(f"`{shape}`", f"{one.seconds:.2f} s", f"{one.megabytes:.0f} MB")


def run(scratch: Path) -> None:
    """The sweep as a part of the benchmark."""
    report(sweep(str(Path(os.environ["ORDERLINT"]).resolve()), scratch))


def main() -> int:
    if len(sys.argv) not in (2, 3):
        print(__doc__, file=sys.stderr)
        return 2

    with tempfile.TemporaryDirectory() as scratch:
        runs = sweep(str(Path(sys.argv[1]).resolve()), Path(scratch), "".join(sys.argv[2:]))
    report(runs)
    return 0 if all(one.is_within_bounds for one in runs) else 1


if __name__ == "__main__":
    sys.exit(main())
