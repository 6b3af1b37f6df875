"""The files of `nerode train` are standard ONNX: another runtime gives nerode's answers."""

import itertools
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

ROOT = Path(__file__).resolve().parents[2]
NERODE = os.environ.get("NERODE", ROOT / "target/release/nerode")


def nerode(*arguments, stdin=None):
    command = [NERODE, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout)


@pytest.mark.parametrize("cell", ["lstm", "gru", "elman"])
def test_onnxruntime_runs_a_trained_network(cell, tmp_path):
    path = tmp_path / "model.onnx"
    trained = nerode(
        "train", ROOT / "examples/languages/tomita4.json", "--out", path, "--cell", cell, "--hidden", 20
    )
    assert trained["accuracy"] > 0.999
    onnx.checker.check_model(path, full_check=True)

    session = onnxruntime.InferenceSession(path)
    alphabet = json.loads(session.get_modelmeta().custom_metadata_map["nerode.alphabet"])
    tokens = np.array(list(itertools.product(range(2), repeat=7)), dtype=np.int64)
    words = ["".join(alphabet[token] for token in row) for row in tokens]
    accepts = session.run(None, {"tokens": tokens})[0][:, 1]
    assert list(accepts > 0.5) == ["000" not in word for word in words]
    assert nerode("score", path, "-", stdin="\n".join(words))["probabilities"] == pytest.approx(
        accepts, abs=1e-5
    )
