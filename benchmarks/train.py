"""Training speed beside PyTorch: the same network, words, batch size and threads.

    python benchmarks/train.py [--threads N] [--cpu-time]

nerode is timed as a whole process, with reading, held-out checks and writing. PyTorch gets
ready-made batches of one length each, its best case, and only its steps are timed.
NERODE names the binary.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch

NERODE = os.environ.get("NERODE", "target/release/nerode")
SYMBOLS, LONGEST, BATCH, EPOCHS = "abcdefgh", 24, 128, 3
CELLS = {"lstm": torch.nn.LSTM, "gru": torch.nn.GRU, "elman": torch.nn.RNN}
NETWORKS = [("lstm", 32), ("lstm", 64), ("lstm", 128), ("lstm", 256), ("gru", 64), ("elman", 64)]

Clock = Callable[[], float]


def cpu_time() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def nerode_speed(sample: Path, cell: str, hidden: int, threads: int, clock: Clock) -> float:
    options = f"--cell {cell} --hidden {hidden} --epochs {EPOCHS} --batch-size {BATCH} --threads {threads}"
    command = [NERODE, "train", str(sample), "--out", f"{sample}.onnx", "--json", *options.split()]
    start = clock()
    result = json.loads(subprocess.check_output(command))
    return float(result["epochs"] * result["training_words"]) / (clock() - start)


def torch_speed(cell: str, hidden: int, clock: Clock) -> float:
    recurrence, head = CELLS[cell](len(SYMBOLS), hidden), torch.nn.Linear(hidden, 2)
    parameters = [*recurrence.parameters(), *head.parameters()]
    adam = torch.optim.Adam(parameters, lr=0.01, fused=True)
    one_hot = torch.eye(len(SYMBOLS))
    batches = [one_hot[torch.randint(len(SYMBOLS), (length, BATCH))] for length in range(1, LONGEST + 1)]
    labels = torch.randint(2, (BATCH,))

    def one_pass() -> float:
        start = clock()
        for batch in batches:
            adam.zero_grad()
            torch.nn.functional.cross_entropy(head(recurrence(batch)[0][-1]), labels).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            adam.step()
        return len(batches) * BATCH / (clock() - start)

    return max(one_pass() for _ in range(4))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    args = parser.parse_args()
    clock = cpu_time if args.cpu_time else time.perf_counter
    torch.set_num_threads(args.threads)
    rng = random.Random(0)
    # The labels are random, so that training never ends early.
    words = ("".join(rng.choices(SYMBOLS, k=rng.randint(1, LONGEST))) for _ in range(30_000))
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, "sample.csv")
        sample.write_text("word,label\n" + "".join(f"{word},{rng.randrange(2)}\n" for word in words))
        print("| Network | nerode, words/s | PyTorch, words/s | Ratio |\n|---|---|---|---|")
        for cell, hidden in NETWORKS:
            ours = nerode_speed(sample, cell, hidden, args.threads, clock)
            theirs = torch_speed(cell, hidden, clock)
            print(f"| {cell} {hidden} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.1f} |", flush=True)


if __name__ == "__main__":
    main()
