"""Experiments, on this machine's cores or on any executor."""

import functools
import os
from typing import TYPE_CHECKING, Unpack

from . import _native
from ._call import Call
from ._options import ExperimentOptions, FilePath
from ._results import ExperimentResult

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

# How long the caller waits for a row before it looks at the time limit.
_TICK_SECONDS = 0.1


def experiment(
    plan: FilePath,
    out: FilePath,
    *,
    executor: "Executor | None" = None,
    **options: Unpack[ExperimentOptions],
) -> ExperimentResult:
    """Runs a plan of cases × configurations × repeats, and writes its tables and plots.

    Each run is saved as it ends, and the same call resumes an experiment that was cut short. A run that
    fails does not stop the others: the first failure is raised once the rest are written.

    Args:
        plan: A TOML file, "counterexample-search" or "confidence-oracles".
        out: The folder for the results.
        executor: Where the runs go, such as a `ProcessPoolExecutor` or Dask's `client.get_executor()`.
            Its workers need nerode, and must see `out` and the plan's files at the same paths. The
            networks are trained here first. The rows are those of a local run, times aside.
        **options: Those of `nerode experiment --help`.
    """
    with Call("experiment", options, [], plan) as call:
        if executor is None:
            return call.finish(ExperimentResult, _native.experiment(call.session, plan, out, call.options))
        prepared = _native.Experiment(call.session, plan, out, call.options)
        try:
            failure = _spread(call, prepared, executor)
        finally:
            outcome = prepared.finish(call.session)
        result = call.finish(ExperimentResult, outcome)
        if failure is not None:
            failure.add_note(f"{result}\nThe same call tries the other runs again.")
            raise failure
        return result


def _spread(call: Call, prepared: _native.Experiment, executor: "Executor") -> BaseException | None:
    """Records the rows of the pending runs as they come, and returns the first failure."""
    import queue
    from concurrent.futures import CancelledError

    token, runs, failure = os.urandom(8).hex(), prepared.pending(), None
    ended: queue.SimpleQueue[Future[str | None]] = queue.SimpleQueue()
    futures: set[Future[str | None]] = set()
    try:
        for run in runs:
            futures.add(future := executor.submit(_execute, token, run))
            future.add_done_callback(ended.put)
        while futures and not call.session.stopped:
            call.report("running", len(runs) - len(futures), len(runs), "runs")
            try:
                futures.remove(future := ended.get(timeout=_TICK_SECONDS))
            except queue.Empty:
                continue
            error = CancelledError() if future.cancelled() else future.exception()
            if error is None and (row := future.result()) is not None:
                prepared.record(row)
            failure = failure or error
    except KeyboardInterrupt:
        call.session.interrupt()
    finally:
        for future in futures:
            future.cancel()
    return failure


@functools.lru_cache(maxsize=1)
def _worker(token: str) -> _native.Worker:
    """A process keeps the models of its latest experiment loaded."""
    return _native.Worker()


def _execute(token: str, run: str) -> str | None:
    return _worker(token).execute(_native.Session('{"threads": 1}', None), run)
