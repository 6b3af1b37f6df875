"""Querying a torch transformer, beside AALpy, which asks one word a call.

Each figure is the distinct words that were asked, over the time of the whole run: nerode's under a
cap on queries, and AALpy's for a few seconds. nerode also scores the very words that AALpy asked. The
weights are random.
"""

import contextlib
import math
import statistics
import threading
from collections.abc import Callable, Iterator
from typing import Any

import nerode
import peers
import torch
from measure import Bench, Row

ALPHABET, POSITIONS = list("abcdef"), 128
# The width, the layers, and the cap on queries. The last has the size of DistilBERT.
ON_CPU = [(32, 2, 100_000), (64, 2, 50_000), (256, 4, 4000)]
ON_GPU = [(64, 2, 1_000_000), (256, 4, 1_000_000), (768, 6, 300_000)]


class Classifier(torch.nn.Module):
    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.symbols = torch.nn.Embedding(len(ALPHABET), width)
        self.positions = torch.nn.Embedding(POSITIONS, width)
        layer = torch.nn.TransformerEncoderLayer(width, max(width // 64, 2), 4 * width, batch_first=True)
        self.encoder = torch.nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)
        self.head = torch.nn.Linear(width, 1)

    def forward(self, ids: torch.Tensor, padding_mask: torch.Tensor | None = None) -> Any:
        embedded = self.symbols(ids) + self.positions.weight[: ids.shape[1]]
        return self.head(self.encoder(embedded, src_key_padding_mask=padding_mask)[:, 0])


def rows(bench: Bench) -> Iterator[Row]:
    torch.set_num_threads(bench.threads)
    sizes = ON_CPU if bench.device == "cpu" else ON_GPU
    for size in [(32, 2, 3000)] if bench.quick else sizes:
        yield from _rows(bench, *size)


def _rows(bench: Bench, width: int, layers: int, queries: int) -> Iterator[Row]:
    module = _balanced(width, layers, bench.device)
    asked: list[peers.Word] = []
    theirs, their_load = _rate(bench, lambda: _with_aalpy(bench, module, asked))
    options: dict[str, Any] = {"alphabet": ALPHABET, "threads": bench.threads, "progress": False}
    nerode.score(module, ALPHABET, **options)  # Imports are left out on both sides.
    runs: dict[str, Callable[[], int]] = {
        "Scoring AALpy's words": lambda: len(nerode.score(module, asked, **options)),
        "L*": lambda: nerode.extract(module, method="pac", max_queries=queries, **options).queries,
        "Default extraction": lambda: nerode.extract(module, max_queries=queries, **options).queries,
    }
    for name, run in runs.items():
        ours, load = _rate(bench, run)
        task, case = f"{name} on a transformer, {bench.device}", f"width {width}, {layers} layers{load}"
        yield Row(task, case, ours, f"AALpy's L*{their_load}", theirs, "queries/s")


@torch.no_grad()
def _balanced(width: int, layers: int, device: str) -> Classifier:
    """A module that accepts about half of all words. Running it also warms up torch and the device."""
    torch.manual_seed(0)
    module = Classifier(width, layers).to(device).eval()
    ids = torch.randint(len(ALPHABET), (200, 8), device=device)
    module.head.bias.sub_(module(ids, ids < 0).median())
    return module


class _TimeUp(Exception):
    pass


def _with_aalpy(bench: Bench, module: Classifier, asked: list[peers.Word]) -> int:
    deadline = bench.clock() + (0.5 if bench.quick else 4)

    def accepts(word: peers.Word) -> bool:
        if bench.clock() > deadline:
            raise _TimeUp
        asked.append(word)
        return bool(module(torch.tensor([list(map(ALPHABET.index, word))], device=bench.device)).item() > 0)

    with contextlib.suppress(_TimeUp), torch.inference_mode():
        peers.learn("lstar", ALPHABET, accepts, math.inf)
    return len(asked)


def _rate(bench: Bench, run: Callable[[], int]) -> tuple[float, str]:
    """The queries a second of a run, and how busy it kept a GPU."""
    with _utilisation(bench.device) as busy:
        start = bench.clock()
        rate = run() / (bench.clock() - start)
    return rate, f", GPU {statistics.mean(busy):.0f}% busy" if busy else ""


@contextlib.contextmanager
def _utilisation(device: str) -> Iterator[list[int]]:
    """Readings of the share of the time in which a GPU ran a kernel."""
    readings: list[int] = []
    done = threading.Event()

    def watch() -> None:
        while device.startswith("cuda") and not done.wait(0.05):
            readings.append(torch.cuda.utilization(device))

    threading.Thread(target=watch).start()
    try:
        yield readings
    finally:
        done.set()
