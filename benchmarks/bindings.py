"""What Python costs: an ONNX path beside the command, and nerode's own time for each query of a callable.

That time is all of a call but what the callable takes. For `extract` it includes the learning, the
shrinking and the certificate, and for `score` the reading of the words.
"""

import functools
import random
from collections.abc import Callable, Iterator
from typing import Any

import nerode
import networks
import numpy as np
from measure import Bench, Row, command

TARGET_MICROSECONDS = 1.0


def rows(bench: Bench) -> Iterator[Row]:
    for network in networks.given(bench)[: len(networks.EXAMPLES)]:
        call = functools.partial(nerode.extract, network.path, threads=1, progress=False, **network.options)
        theirs = bench.process(command("extract", [network.path], network.options))
        yield Row("Extracting from Python", network.name, bench.seconds(call), "the command", theirs, "s")

    draw = random.Random(0)
    words = [
        "".join(draw.choices("abcd", k=draw.randint(1, 16))) for _ in range(10**4 if bench.quick else 10**6)
    ]
    options: dict[str, Any] = {"alphabet": "abcd", "input": "ids", "threads": 1, "progress": False}
    yield _overhead(bench, "score", lambda model: nerode.score(model, words, **options), len(words))
    queries = nerode.extract(_sum_mod_7, **options).queries
    yield _overhead(bench, "extract", lambda model: nerode.extract(model, **options), queries)


def _sum_mod_7(ids: Any) -> Any:
    return np.where(ids.sum(axis=1) % 7 == 0, 0.9, 0.1)


def _overhead(bench: Bench, job: str, call: Callable[[Any], object], queries: int) -> Row:
    def outside_the_model() -> float:
        inside = 0.0

        def timed(ids: Any) -> Any:
            nonlocal inside
            start = bench.clock()
            answers = _sum_mod_7(ids)
            inside += bench.clock() - start
            return answers

        return bench.seconds(call, timed, runs=1) - inside

    ours = 1e6 * min(outside_the_model() for _ in range(3)) / queries
    case = f"`{job}`, {queries:,} queries"
    return Row("Overhead on a NumPy callable", case, ours, "the target", TARGET_MICROSECONDS, "µs a query")
