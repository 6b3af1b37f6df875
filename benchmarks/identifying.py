"""Proving the smallest DFA of a labelled sample, beside DFA-Inductor. Each is a whole process.

A random DFA of n states over two symbols labels 50 n words of up to n + 1 symbols. DFA-Inductor has
Glucose 4 and its tightest symmetry breaking, and a run of it that is cut off counts as ending there.
"""

import contextlib
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Row, answer, command

CUT_OFF_SECONDS = 30
WORDS_A_STATE = 50


def rows(bench: Bench) -> Iterator[Row]:
    for seed, states in enumerate([7] if bench.quick else [8, 10, 10, 12]):
        sample = _sample(bench.scratch / "sample.txt", states, random.Random(seed))
        line = command("identify", [sample], {})
        result = answer(line)
        assert result["optimal"]
        peer = [
            str(Path(sys.executable).with_name("dfainductor")),
            "-i",
            str(sample),
            "-s",
            "g4",
            "-b",
            "TIGHTBFS",
        ]
        start, name = bench.clock(), "DFA-Inductor, cut off"
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run(peer, capture_output=True, check=True, timeout=CUT_OFF_SECONDS)
            name = "DFA-Inductor"
        theirs = bench.clock() - start
        case = f"{result['lower_bound']} states, {states * WORDS_A_STATE} words"
        yield Row("Identifying", case, bench.process(line), name, theirs, "s")


def _sample(path: Path, states: int, draw: random.Random) -> Path:
    """An Abbadingo file. Each state is reached from an earlier one, so that all of them count."""
    targets = [draw.randrange(states) for _ in range(2 * states)]
    free = [0, 1]
    for state in range(1, states):
        targets[free.pop(draw.randrange(len(free)))] = state
        free += [2 * state, 2 * state + 1]
    accepting = set(draw.sample(range(states), states // 2))
    lines = []
    # The digits of a number after its leading one are a word.
    for number in draw.sample(range(2, 2 ** (states + 2)), states * WORDS_A_STATE):
        word, state = f"{number:b}"[1:], 0
        for symbol in word:
            state = targets[2 * state + int(symbol)]
        lines.append(f"{int(state in accepting)} {len(word)} {' '.join(word)}\n")
    path.write_text(f"{len(lines)} 2\n" + "".join(lines))
    return path
