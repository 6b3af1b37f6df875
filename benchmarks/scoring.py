"""Scoring words, beside onnxruntime.

nerode is a whole process, which loads the model, reads the words and prints JSON. onnxruntime gets
ready-made tensors at the better of two batch sizes, and only its `run` is timed.
"""

import itertools
import math
import random
from collections.abc import Iterator, Sequence

import networks
import numpy as np
from measure import Bench, Row, command
from networks import Network

BATCH_SIZES = (64, 512)


def rows(bench: Bench) -> Iterator[Row]:
    most, count = (5000, 100) if bench.quick else (300_000, 8000)
    for network in [*networks.given(bench), *networks.untrained(bench)]:
        alphabet, draw = network.options["alphabet"], random.Random(0)
        lengths = range(1, 1 + int(math.log(most, len(alphabet))))
        every = [word for length in lengths for word in itertools.product(alphabet, repeat=length)]
        yield _row(bench, "Scoring all short words", network, every)
        unrelated = [draw.choices(alphabet, k=100) for _ in range(count)]
        yield _row(bench, "Scoring unrelated words", network, unrelated)


def _row(bench: Bench, task: str, network: Network, words: Sequence[Sequence[str]]) -> Row:
    file = networks.write_words(bench.scratch / "words.txt", words)
    ours = bench.process(command("score", [network.path, file], network.options))
    peer = network.peer()
    blocks = [np.array(list(map(peer.ids, same))) for _, same in itertools.groupby(words, len)]

    def run(size: int) -> None:
        for block in blocks:
            for first in range(0, len(block), size):
                peer.run(block[first : first + size])

    theirs = min(bench.seconds(run, size, runs=1) for size in BATCH_SIZES)
    return Row(task, network.name, len(words) / ours, "onnxruntime", len(words) / theirs, "words/s")
