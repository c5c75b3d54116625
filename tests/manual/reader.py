"""Someone who types a page's examples one after another."""

import os
import re
import shlex
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import httpx
from manual.examples import to_run
from typer.testing import CliRunner

from tellapart.cli import app

# A later option wins. A test listens only on loopback, and the printed port may be taken.
_SERVERS = {"serve": ["--host", "127.0.0.1", "--port", "0"], "studio": ["--no-browser"]}
_PRINTED_ADDRESS = "http://127.0.0.1:8000"
_WRITES_TO = {"--out", "--csv", "--jsonl", "--html", "--png", "--web", "--check", "--annotate", "--to"}


class Reader:
    def __init__(self, monkeypatch):
        self._monkeypatch, self._server, self._address = monkeypatch, ExitStack(), None
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        monkeypatch.setenv("no_proxy", "127.0.0.1")

    def follow(self, page):
        with self._server:
            for example in to_run(page):
                print(f"{page}: {example.code}")  # Shown if it fails.
                {"sh": self._type, "python": _execute}[example.language](example.code)

    def _type(self, line):
        program, *words = shlex.split(line)
        if program == "export":
            name = words[0].partition("=")[0]
            self._monkeypatch.setenv(name, _shell(f'{line}; printf %s "${name}"'))
        elif program == "curl":
            assert '"predictions"' in _shell(line.replace(_PRINTED_ADDRESS, self._address))
        else:
            assert program == "tellapart", "Teach the reader this command, or add it to NOT_RUN."
            self._server.close()
            (self._start if words[0] in _SERVERS else _invoke)(words)

    def _start(self, words):
        """It runs until the next tellapart command."""
        command = [sys.executable, "-m", "tellapart", *words, *_SERVERS[words[0]]]
        server = self._server.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self._server.callback(server.terminate)
        self._address, token = re.search(
            r"(http://[\d.:]+\d)(?:/\?(\S+))?", server.stdout.readline()
        ).groups()
        if token:
            assert _studio_once_idle(f"{self._address}/api/state?{token}")["job"]["error"] is None
        else:
            assert _get(f"{self._address}/health") == {"status": "ok"}


def _invoke(words):
    """In this process, which spares each command its imports."""
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert result.stdout
    for option, value in pairwise(words):
        assert option not in _WRITES_TO or Path(value).exists()


def _execute(program):
    exec(program, {"__name__": "__main__"})


def _shell(line):
    return subprocess.check_output(["sh", "-c", line], text=True)


def _get(address):
    return httpx.get(address, timeout=None, trust_env=False).raise_for_status().json()


def _studio_once_idle(address):
    while (state := _get(address))["job"]["running"]:
        time.sleep(0.3)
    return state
