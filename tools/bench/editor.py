"""The time from opening or editing a file in the language server to its diagnostics."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import IO, Any

from . import inputs
from .measure import ORDERLINT, measure
from .table import heading, row

EDITS = 400
OPENINGS = 9
KEYSTROKES = 40
TEMPLATES = 2000
SELECTOR = '["coder_script.bench_first"]'


def send(pipe: IO[bytes], method: str, params: Any, **more: int) -> None:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    pipe.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    pipe.flush()


def wait_for(pipe: IO[bytes], text: str) -> None:
    """Reads messages up to one that contains `text`."""
    while True:
        headers = list(iter(lambda: pipe.readline().strip(), b""))
        if not headers:
            raise SystemExit("the language server ended")
        if text.encode() in pipe.read(int(headers[0].split(b":")[1])):
            return


@contextmanager
def server(folder: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The input and output of a server that has just been initialised."""
    pipe = subprocess.PIPE
    with subprocess.Popen([ORDERLINT, "lsp"], cwd=folder, stdin=pipe, stdout=pipe) as process:
        assert process.stdin and process.stdout
        send(process.stdin, "initialize", {"rootUri": folder.as_uri(), "capabilities": {}}, id=1)
        wait_for(process.stdout, "capabilities")
        send(process.stdin, "initialized", {})

        yield process.stdin, process.stdout
        process.kill()


def open_file(requests: IO[bytes], path: Path, text: str) -> None:
    document = {"uri": path.as_uri(), "languageId": "terraform", "version": 0, "text": text}
    send(requests, "textDocument/didOpen", {"textDocument": document})


def latencies(repository: Path, template: Path) -> list[float]:
    """Seconds, sorted. Each edit makes a new typo, and ends when that typo is reported."""
    path = template / "main.tf"
    text = path.read_text()

    times = []
    with server(repository) as (requests, replies):
        open_file(requests, path, text)
        for version in range(1, EDITS + 1):
            typo = f"coder_script.typo_{version}_"
            change = {
                "textDocument": {"uri": path.as_uri(), "version": version},
                "contentChanges": [{"text": text.replace(SELECTOR, json.dumps([typo]))}],
            }
            start = time.perf_counter()
            send(requests, "textDocument/didChange", change)
            wait_for(replies, typo)
            times.append(time.perf_counter() - start)
    return sorted(times)


def opening(repository: Path) -> float:
    """Seconds from starting the server to the diagnostics of the first file that is opened."""
    path = repository / "template_1000/main.tf"
    text = path.read_text().replace("script.step_9", "script.stpe_9")

    start = time.perf_counter()
    with server(repository) as (requests, replies):
        open_file(requests, path, text)
        wait_for(replies, "stpe_9")
        return time.perf_counter() - start


def in_large_template(folder: Path) -> tuple[float, float, float]:
    """Seconds for one edit, for a burst of edits, and for renaming a script."""
    path = folder / "main.tf"
    text = path.read_text()

    def edit(versions: range) -> float:
        start = time.perf_counter()
        for version in versions:
            change = {
                "textDocument": {"uri": path.as_uri(), "version": version},
                "contentChanges": [
                    {"text": text.replace('script.step_9"', f'script.t{version}_"')}
                ],
            }
            send(requests, "textDocument/didChange", change)
        wait_for(replies, f"t{versions[-1]}_")
        return time.perf_counter() - start

    with server(folder) as (requests, replies):
        open_file(requests, path, text)
        one = median(edit(range(version, version + 1)) for version in range(1, 6))
        burst = edit(range(10, 10 + KEYSTROKES))

        # The label of the first script.
        place = {"textDocument": {"uri": path.as_uri()}, "position": {"line": 1, "character": 27}}
        start = time.perf_counter()
        send(requests, "textDocument/rename", place | {"newName": "renamed"}, id=2)
        wait_for(replies, "renamed")
        return one, burst, time.perf_counter() - start


def run(repository: Path, template: Path, scratch: Path) -> None:
    times = latencies(repository, template)
    picked = (times[len(times) // 2], times[len(times) * 95 // 100], times[-1])
    heading("Edit to diagnostics", "Median", "95%", "Slowest")
    row(f"{len(times)} edits of `{template.name}`", *(f"{t * 1000:.1f} ms" for t in picked))

    measured = in_large_template(inputs.write(scratch / "long", inputs.chain(1000)))
    heading("Work", "One edit", f"{KEYSTROKES} queued edits", "Rename")
    row("A template of 1,000 scripts", *(f"{seconds * 1000:.0f} ms" for seconds in measured))

    large = inputs.write(scratch / "large", inputs.templates(TEMPLATES))
    opened = median(opening(large) for _ in range(OPENINGS))
    full = measure(large, [ORDERLINT], OPENINGS)
    heading("Work", "From start to diagnostics", "A full check", "Share")
    cells = (f"{opened * 1000:.1f} ms", full.time, f"{opened / full.seconds:.0%}")
    row(f"Opening a file among {TEMPLATES:,} templates", *cells)
