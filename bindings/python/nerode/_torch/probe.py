"""Finding out how a module takes words, by trying it on a few."""

import bisect
import inspect
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from .._errors import ModelError
from .._functions import ANY_LENGTH, Ids
from .reader import LENGTHS, PADDING_MASKS, REAL_MASKS, Reader
from .watch import Watch

_WIDTH = 7
# A module that takes this many ids is taken to have no limit but that in its configuration.
_LONG = 256
# Enough for half precision.
_TOLERANCE = 0.02


class Found(NamedTuple):
    """How a module is run, and what its code shows of its ids and its output."""

    reader: Reader
    table: int | None
    output: str | None


def find(module: torch.nn.Module, fixed: int | None, pad_id: int | None, output_name: str | None) -> Found:
    """The first way of feeding it in which each word gets an answer of its own."""
    tensors = list(itertools.chain(module.parameters(), module.buffers()))
    device = tensors[0].device if tensors else torch.device("cpu")
    dtype = next((tensor.dtype for tensor in tensors if tensor.is_floating_point()), torch.float32)
    failures: list[Exception] = []
    for reader in _layouts(Reader(module, device, dtype, _extras(module), output_name, fixed, pad_id)):
        try:
            return _checked(reader)
        except Exception as failure:
            failures.append(failure)
    failures[0].add_note(
        f"nerode called the module with int64 ids of the shape (words, {fixed or _WIDTH}). If it reads a "
        "fixed number of ids, give `fixed_length`; if it needs other arguments, wrap it in a module that "
        "supplies them."
    )
    raise failures[0]


def lengths(reader: Reader, marks: int) -> range:
    """The lengths of word that it can run, where each has `marks` more ids."""
    if reader.fixed_length:
        return range(0 if marks else 1, max(reader.fixed_length - marks, 1) + 1)
    narrowest = next(width for width in range(1, _WIDTH + 1) if _runs(reader, width))
    if _runs(reader, _LONG):
        configured = getattr(getattr(reader.module, "config", None), "max_position_embeddings", None)
        # RoBERTa keeps two positions for itself.
        widest = configured - 2 if isinstance(configured, int) and configured > _LONG else ANY_LENGTH[-1]
    else:
        widest = bisect.bisect(range(_LONG), False, lo=_WIDTH, key=lambda width: not _runs(reader, width)) - 1
    return range(max(narrowest - marks, 0), widest - marks + 1)


def ignores_padding(reader: Reader) -> bool:
    """Whether its mask or lengths let words of several lengths share a batch, padded on the right."""
    if reader.fixed_length or not reader.extras:
        return False
    ids = _ids(3, 2 * _WIDTH)
    real = np.arange(2 * _WIDTH) < np.array([[_WIDTH], [_WIDTH + 1], [2 * _WIDTH]])
    try:
        _watched(reader, ids)
        together = [reader.numbers(np.where(real, ids, pad), real) for pad in (0, 1)]
        alone = torch.cat([reader.numbers(row[None, keep]) for row, keep in zip(ids, real, strict=True)])
    except Exception:
        return False
    # What lies under the mask must have no effect at all; only the shape may change the rounding.
    return torch.equal(*together) and _close(together[0], alone, _tolerance(reader))


def _extras(module: torch.nn.Module) -> tuple[str, ...]:
    try:
        names = list(inspect.signature(module.forward).parameters)
    except ValueError:  # A compiled method may have no signature.
        return ()
    return tuple(name for name in names[1:] if name in LENGTHS + REAL_MASKS + PADDING_MASKS)


def _layouts(reader: Reader) -> Iterator[Reader]:
    parts = list(reader.module.modules())
    cells = [part for part in parts if isinstance(part, torch.nn.RNNBase | torch.nn.RNNCellBase)]
    has_table = any(isinstance(part, torch.nn.Embedding) for part in parts)
    for one_hot in [None] if has_table or not cells else [None, cells[0].input_size]:
        for time_first in (False, True):
            yield replace(reader, one_hot=one_hot, time_first=time_first)


def _checked(reader: Reader) -> Found:
    ids = _ids(3, reader.fixed_length or _WIDTH)
    output, watch = _watched(reader, ids)
    steps = ids.T.shape if reader.time_first else ids.shape
    if output.shape[:2] == steps:
        # Another width tells steps from as many classes.
        shorter = None if reader.fixed_length else _watched(reader, ids[:, 1:])[0]
        reader = replace(reader, per_step=shorter is None or shorter.shape != output.shape)
    shape = tuple(output.shape)
    if not reader.per_step and ([size for size in shape if size > 1][:1] != [3] or output.squeeze().ndim > 2):
        raise ModelError(f"the module gave the shape {shape} for 3 words; it must give a row for each word")
    others = np.stack([1 - ids[0], ids[1], 1 - ids[2]])
    if not _close(reader.numbers(ids)[1], reader.numbers(others)[1], _tolerance(reader)):
        raise ModelError("the module's answer for a word is random, or depends on the others in its batch")
    return Found(reader, reader.one_hot or watch.table, watch.kind(output))


def _watched(reader: Reader, ids: Ids) -> tuple[torch.Tensor, Watch]:
    inputs = list(reader.inputs(ids, np.ones(ids.shape, np.bool_)).values())
    with (watch := Watch(inputs[0])):
        return reader.output(*inputs), watch


def _runs(reader: Reader, width: int) -> bool:
    try:
        _watched(reader, _ids(1, width))
    except Exception:
        return False
    return True


def _ids(rows: int, width: int) -> Ids:
    """Zeros and ones, which every table has. Each row has both."""
    return (np.arange(width) // np.arange(1, rows + 1)[:, None]) % 2


def _tolerance(reader: Reader) -> float:
    is_half = reader.dtype.itemsize < 4 or torch.is_autocast_enabled(reader.device.type)
    return _TOLERANCE if is_half else _TOLERANCE / 100


def _close(one: torch.Tensor, other: torch.Tensor, tolerance: float) -> bool:
    return torch.allclose(one.float(), other.float(), rtol=tolerance, atol=tolerance, equal_nan=True)
