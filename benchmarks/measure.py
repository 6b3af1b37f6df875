"""What the parts share: the settings, the clock, the command, and a row of the table."""

import json
import os
import resource
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
NERODE = os.environ.get("NERODE", str(ROOT / "target/release/nerode"))


class Row(NamedTuple):
    """Two figures in one unit. The advantage is above 1 where nerode is the quicker."""

    task: str
    case: str
    ours: float
    peer: str
    theirs: float
    unit: str

    def __str__(self) -> str:
        advantage = self.ours / self.theirs if self.unit.endswith("/s") else self.theirs / self.ours
        cells = [self.task, self.case, _figure(self.ours), self.peer, _figure(self.theirs), self.unit]
        return f"| {' | '.join(cells)} | {_figure(advantage)}× |"


def _figure(number: float) -> str:
    return f"{float(f'{number:.3g}'):,.0f}" if number >= 100 else f"{number:.3g}"


@dataclass(frozen=True)
class Bench:
    scratch: Path
    models: Path | None
    device: str
    threads: int
    cpu_time: bool
    quick: bool

    def clock(self) -> float:
        if not self.cpu_time:
            return time.perf_counter()
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    def seconds(self, work: Callable[..., object], *arguments: object, runs: int = 3) -> float:
        """The least time that `work` takes in a few runs."""
        times = []
        for _ in range(1 if self.quick else runs):
            start = self.clock()
            work(*arguments)
            times.append(self.clock() - start)
        return min(times)

    def process(self, line: list[str], runs: int = 3) -> float:
        """The least time of a whole process, whose output is thrown away."""
        quiet = subprocess.DEVNULL
        return self.seconds(lambda: subprocess.run(line, stdout=quiet, stderr=quiet, check=True), runs=runs)


def command(job: str, inputs: list[object], options: Mapping[str, object]) -> list[str]:
    """nerode's command line for these keywords, by default on one thread."""
    line = [NERODE, job, *map(str, inputs), "--json"]
    for name, value in {"threads": 1, **options}.items():
        line.append(f"--{name.replace('_', '-')}={','.join(value) if isinstance(value, list) else value}")
    return line


def answer(line: list[str]) -> Any:
    """The JSON that a process prints."""
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)
