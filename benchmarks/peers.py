"""AALpy and onnxruntime, used as well as they can be. It imports no more than their user would.

As a program, it runs L* on one network: peers.py MODEL OPTIONS_JSON THRESHOLD SECONDS
"""

import json
import math
import random
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnxruntime
from aalpy import SUL, Oracle, run_KV, run_Lstar

EPSILON, DELTA, MAX_LENGTH = 0.005, 0.005, 16
Word = tuple[str, ...]


def one_thread_session(path: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads, options.log_severity_level = 1, 1, 3
    return onnxruntime.InferenceSession(path, options)


class OnnxModel:
    def __init__(self, path: str, options: dict[str, Any], threshold: float) -> None:
        self._session, self._threshold = one_thread_session(path), threshold
        self._input = self._session.get_inputs()[0].name
        self._ids = {symbol: id for id, symbol in enumerate(options["alphabet"], options.get("first_id", 0))}
        self._start, self._end = ([options[key]] if key in options else [] for key in ("start_id", "end_id"))

    def ids(self, word: Sequence[str]) -> list[int]:
        return [*self._start, *map(self._ids.__getitem__, word), *self._end]

    def run(self, ids: Any) -> Any:
        return self._session.run(None, {self._input: ids})[0]

    def accepts(self, word: Sequence[str]) -> bool:
        output = self.run(np.array([self.ids(word)]))
        return bool(output.item(-1) > (output.item(-2) if output.shape[-1] == 2 else self._threshold))


class Memory(SUL):
    """Asks about each word once, and never about its prefixes, as AALpy's own SULs would."""

    def __init__(self, accepts: Callable[[Word], bool]) -> None:
        super().__init__()
        self._accepts, self._word = accepts, Word()
        self.answers = {Word(): False}

    def accepts(self, word: Word) -> bool:
        if word not in self.answers:
            self.answers[word] = self._accepts(word)
        return self.answers[word]

    def query(self, word: Sequence[str]) -> list[bool]:
        return [self.accepts(tuple(word))]

    def pre(self) -> None:
        self._word = ()

    def post(self) -> None:
        pass

    def step(self, letter: str | None) -> bool:
        self._word += () if letter is None else (letter,)
        return self.accepts(self._word)


class Pac(Oracle):
    """The PAC equivalence query on whole words. It accepts the first hypothesis after the deadline."""

    def __init__(self, alphabet: list[str], memory: Memory, seconds: float) -> None:
        super().__init__(alphabet, memory)
        self._deadline, self._round, self._draw = time.process_time() + seconds, 0, random.Random(0)

    def find_cex(self, hypothesis: Any) -> Word | None:
        self._round += 1
        draws = math.ceil((self._round * math.log(2) - math.log(DELTA)) / EPSILON)
        for _ in range(draws if time.process_time() < self._deadline else 0):
            word = tuple(self._draw.choices(self.alphabet, k=self._draw.randint(1, MAX_LENGTH)))
            states = [hypothesis.initial_state]
            for symbol in word:
                states.append(states[-1].transitions[symbol])
            if states[-1].is_accepting != self.sul.accepts(word):
                prefixes = (word[:end] for end in range(1, len(word) + 1))
                return next(p for p in prefixes if states[len(p)].is_accepting != self.sul.accepts(p))
        return None


def learn(
    learner: str, alphabet: list[str], accepts: Callable[[Word], bool], seconds: float
) -> tuple[int, int]:
    """The states that "lstar" or "tree" reaches in about that time, and the distinct words that it asks."""
    memory = Memory(accepts)
    run = run_Lstar if learner == "lstar" else run_KV
    teacher = Pac(alphabet, memory, seconds)
    dfa = run(alphabet, memory, teacher, "dfa", cache_and_non_det_check=False, print_level=0)
    return len(dfa.states), len(memory.answers) - 1


if __name__ == "__main__":
    path, options, threshold, seconds = sys.argv[1], *map(json.loads, sys.argv[2:])
    print(
        json.dumps(learn("lstar", options["alphabet"], OnnxModel(path, options, threshold).accepts, seconds))
    )
