"""The time from an edit in the language server to its diagnostics."""

import json
import subprocess
import time
from pathlib import Path
from typing import IO, Any

from .measure import ORDERLINT

EDITS = 400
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


def latencies(repository: Path, template: Path) -> list[float]:
    """Seconds, sorted. Each edit makes a new typo, and ends when that typo is reported."""
    path = template / "main.tf"
    text, uri = path.read_text(), path.as_uri()
    pipe = subprocess.PIPE
    with subprocess.Popen([ORDERLINT, "lsp"], cwd=repository, stdin=pipe, stdout=pipe) as server:
        assert server.stdin and server.stdout
        send(server.stdin, "initialize", {"rootUri": repository.as_uri(), "capabilities": {}}, id=1)
        wait_for(server.stdout, "capabilities")
        send(server.stdin, "initialized", {})
        document = {"uri": uri, "languageId": "terraform", "version": 0, "text": text}
        send(server.stdin, "textDocument/didOpen", {"textDocument": document})
        times = []
        for version in range(1, EDITS + 1):
            typo = f"coder_script.typo_{version}_"
            change = {
                "textDocument": {"uri": uri, "version": version},
                "contentChanges": [{"text": text.replace(SELECTOR, json.dumps([typo]))}],
            }
            start = time.perf_counter()
            send(server.stdin, "textDocument/didChange", change)
            wait_for(server.stdout, typo)
            times.append(time.perf_counter() - start)
        send(server.stdin, "shutdown", None, id=2)
        send(server.stdin, "exit", None)
    return sorted(times)
