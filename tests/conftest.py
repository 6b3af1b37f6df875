"""Tests that need other people's programs: a browser, AALpy and onnxruntime. They run the built `nerode`."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def nerode():
    """Runs a command in the repository's root, and returns its JSON."""

    def run(*arguments, status=0):
        program = os.environ.get("NERODE", ROOT / "target/release/nerode")
        done = subprocess.run(
            [program, *map(str, arguments), "--json"], cwd=ROOT, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    return run
