"""An experiment on an executor has the rows of a local one."""

import csv
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import nerode
import pytest
from distributed import Client, LocalCluster

PLAN = """
repeats = 6
options = { method = "pac", epsilon = 0.02, max_length = 10, max_states = 30 }
train = { hidden = 8, draws = 2000, max_length = 8, accuracy = 0.95 }
configurations = [{ teacher = ["baseline", "random", "gradient"] }]
cases = [{ name = "sorted", automaton = "re:0*1*" }, { name = "pairs", automaton = "re:(00|11)*" }]
"""


def rows(folder):
    with open(folder / "runs.csv", newline="") as file:
        return [
            {name: cell for name, cell in row.items() if name != "seconds"} for row in csv.DictReader(file)
        ]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """The plan's path, and its rows from a run in this process."""
    folder = tmp_path_factory.mktemp("local")
    (folder / "plan.toml").write_text(PLAN)
    assert nerode.experiment(folder / "plan.toml", folder).done == 36
    return folder / "plan.toml", rows(folder)


def test_a_dask_cluster_that_loses_a_worker(local, tmp_path):
    plan, expected = local
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": None}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, **loopback)
    with cluster, Client(cluster) as client:
        victim, killed = min(client.run(os.getpid).values()), []

        def kill_midway(progress):
            if progress.phase == "running" and progress.done >= 8 and not killed:
                os.kill(victim, signal.SIGKILL)
                killed.append(progress.done)

        result = nerode.experiment(plan, tmp_path, executor=client.get_executor(), progress=kill_midway)
        assert killed[0] < result.done == 36
        assert victim not in client.run(os.getpid, on_error="ignore").values()
    assert rows(tmp_path) == expected


class LosesEveryFifth(ThreadPoolExecutor):
    submitted = 0

    def submit(self, function, *arguments):
        self.submitted += 1
        return super().submit(*((function, *arguments) if self.submitted % 5 else (int, "lost")))


def test_failed_and_interrupted_runs_are_done_by_the_next_call(local, tmp_path):
    plan, expected = local

    def interrupt(progress):
        if progress.phase == "running" and progress.done >= 3:
            raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as executor, pytest.raises(nerode.Interrupted) as caught:
        nerode.experiment(plan, tmp_path, executor=executor, progress=interrupt)
    assert (caught.value.result.done, caught.value.result.stopped) == (3, "interrupted")
    with LosesEveryFifth(2) as executor, pytest.raises(ValueError, match="lost"):
        nerode.experiment(plan, tmp_path, executor=executor)
    assert 3 < len(rows(tmp_path)) < 36
    with ThreadPoolExecutor(2) as executor:
        assert nerode.experiment(plan, tmp_path, executor=executor).done == 36
    assert rows(tmp_path) == expected
