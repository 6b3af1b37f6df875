"""What the export scripts share: the words, and how a model is saved with its framework's answers."""

import json
import random
import sys
from pathlib import Path

import numpy as np
import onnx

SYMBOLS = 3


def wanted(name):
    """Whether the command line asks for this model. With no arguments it asks for all."""
    return not sys.argv[1:] or any(part in name for part in sys.argv[1:])


def ids(word, options, length=None):
    """The ids of a word, and how many of them are not padding."""
    start, end = ([options[key]] if key in options else [] for key in ("start_id", "end_id"))
    real = start + [options.get("first_id", 0) + symbol for symbol in word] + end
    padding = [options.get("pad_id")] * ((length or 0) - len(real))
    return np.array([padding + real if options.get("pad_side") == "left" else real + padding]), len(real)


def path_of(name):
    return Path(__file__).with_name(f"{name}.onnx")


def strip(graph):
    """Drops the exporter's notes, which hold its source paths."""
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.doc_string = ""
        del part.metadata_props[:]
    for node in graph.node:
        node.name = ""
        for attribute in node.attribute:
            if attribute.HasField("g"):
                strip(attribute.g)


def record(name, backend, options, log_odds, shortest=1, longest=30, tolerance=1e-4):
    """Saves, beside a model, the log-odds that the function `log_odds` gives some words."""
    model = onnx.load(path_of(name))
    strip(model.graph)
    onnx.save(model, path_of(name))
    rng = random.Random(name)
    lengths = [shortest, longest, *(rng.randint(shortest, longest) for _ in range(8))]
    words = [rng.choices(range(SYMBOLS), k=length) for length in lengths]
    answers = [["".join(map(str, word)), round(float(log_odds(word)), 6)] for word in words]
    case = {"backend": backend, "options": options, "tolerance": tolerance, "log_odds": answers}
    path_of(name).with_suffix(".json").write_text(json.dumps(case) + "\n")
