"""The tests run on the installed package, from the repository's root."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True)
def in_root(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.fixture
def command():
    """Runs the package's command line, and returns its JSON text."""

    def run(*arguments, status=0):
        line = [sys.executable, "-m", "nerode", *map(str, arguments), "--json"]
        done = subprocess.run(line, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout.rstrip("\n")

    return run
