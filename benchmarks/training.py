"""Training, beside PyTorch: the same network, words, batch size and threads.

nerode is a whole process, with reading, held-out checks and writing. PyTorch gets ready-made batches of
one length each, its best case, and only its steps are timed.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import torch
from measure import Bench, Row, answer, command

SYMBOLS, LONGEST, BATCH, EPOCHS = "abcdefgh", 24, 128, 3
CELLS = {"lstm": torch.nn.LSTM, "gru": torch.nn.GRU, "elman": torch.nn.RNN}
NETWORKS = [("lstm", 32), ("lstm", 64), ("lstm", 128), ("lstm", 256), ("gru", 64), ("elman", 64)]


def rows(bench: Bench) -> Iterator[Row]:
    torch.set_num_threads(bench.threads)
    draw, sample = random.Random(0), bench.scratch / "sample.csv"
    # The labels are random, so that training never ends early.
    lengths = (draw.randint(1, LONGEST) for _ in range(3000 if bench.quick else 30_000))
    lines = (f"{''.join(draw.choices(SYMBOLS, k=length))},{draw.randrange(2)}\n" for length in lengths)
    sample.write_text("word,label\n" + "".join(lines))
    for cell, hidden in NETWORKS[:1] if bench.quick else NETWORKS:
        ours, theirs = _nerode_speed(bench, sample, cell, hidden), _torch_speed(bench, cell, hidden)
        yield Row("Training", f"{cell} {hidden}", ours, "PyTorch", theirs, "words/s")


def _nerode_speed(bench: Bench, sample: Path, cell: str, hidden: int) -> float:
    options = {
        "cell": cell,
        "hidden": hidden,
        "epochs": EPOCHS,
        "batch_size": BATCH,
        "threads": bench.threads,
    }
    start = bench.clock()
    result = answer(command("train", [sample], {"out": sample.with_suffix(".onnx"), **options}))
    return float(result["epochs"] * result["training_words"]) / (bench.clock() - start)


def _torch_speed(bench: Bench, cell: str, hidden: int) -> float:
    recurrence, head = CELLS[cell](len(SYMBOLS), hidden), torch.nn.Linear(hidden, 2)
    parameters = [*recurrence.parameters(), *head.parameters()]
    adam = torch.optim.Adam(parameters, lr=0.01, fused=True)
    one_hot = torch.eye(len(SYMBOLS))
    batches = [one_hot[torch.randint(len(SYMBOLS), (length, BATCH))] for length in range(1, LONGEST + 1)]
    labels = torch.randint(2, (BATCH,))

    def one_pass() -> None:
        for batch in batches:
            adam.zero_grad()
            loss = torch.nn.functional.cross_entropy(head(recurrence(batch)[0][-1]), labels)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            adam.step()

    return len(batches) * BATCH / bench.seconds(one_pass, runs=4)
