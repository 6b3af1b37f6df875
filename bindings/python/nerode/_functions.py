"""Callables as models."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InputError, ModelError
from ._model import label, refuse
from ._options import FunctionOptions, to_json

Ids: TypeAlias = NDArray[np.int64]
Numbers: TypeAlias = NDArray[np.float64]
# The bytes of an int64 array, its rows and its columns.
Block: TypeAlias = tuple[bytearray, int, int]

ANY_LENGTH = range(2**32)
_BATCH_SIZE = 16_384


class Function(NamedTuple):
    """What the library needs of a model in Python. `ask` gives a row of numbers for each word."""

    ask: Callable[[Any], Numbers]
    backend: str
    description: str
    shortest: int
    longest: int
    batch_size: int


def open_callable(
    session: _native.Session, function: Callable[..., Any], options: dict[str, Any]
) -> _native.Model:
    """The model of a callable on words, or with `input="ids"`, on arrays of ids."""
    unused = ["backend", "state_cache", "output_name", "command", "command_timeout"]
    refuse(options, unused, "is not for a callable")
    lengths = wanted_lengths(options) or ANY_LENGTH
    batch_size = count(options, "batch_size") or _BATCH_SIZE
    described = ("python", f"the callable {label(function)}", lengths[0], lengths[-1], batch_size)
    form = options.get("input", "words")
    if form == "words":
        refuse(options, ["fixed_length"], 'needs `input="ids"`')
        asked = Function(lambda words: _numbers(len(words), function(words)), *described)
        return _native.function_of_words(session, asked, library_json(options), options.get("alphabet"))
    if form != "ids":
        raise InputError(f'`input` is "words" or "ids", not {form!r}')

    def ask(blocks: list[Block]) -> Numbers:
        batches = arrays(blocks)
        if "pad_id" in options:
            batches = [padded(batches, options["pad_id"], options.get("pad_side", "right"))]
        return _joined([_numbers(len(ids), function(ids)) for ids in batches])

    numbered = options if "vocab" in options else {"first_id": 0, **options}
    length = count(options, "fixed_length")
    return _native.function_of_ids(session, Function(ask, *described), library_json(numbered), None, length)


def library_json(options: dict[str, Any]) -> str:
    """The options of a model, less those that Python deals with."""
    return to_json({name: options[name] for name in options if name not in FunctionOptions.__annotations__})


def count(options: dict[str, Any], name: str) -> int | None:
    """An option that is a whole number above zero, if it is set."""
    if name not in options:
        return None
    if not isinstance(options[name], int | np.integer) or options[name] < 1:
        raise InputError(f"`{name}` must be a whole number above 0, not {options[name]!r}")
    return operator.index(options[name])


def wanted_lengths(options: dict[str, Any]) -> range | None:
    """The option `lengths`, if it is set."""
    lengths = options.get("lengths")
    if lengths is None or (isinstance(lengths, range) and lengths and lengths.step == 1 and lengths[0] >= 0):
        return lengths
    raise InputError(f"`lengths` must be a range such as range(1, 65), not {lengths!r}")


def arrays(blocks: list[Block]) -> list[Ids]:
    """The library's blocks of ids, without a copy."""
    return [np.ndarray((rows, width), np.int64, data) for data, rows, width in blocks]


def padded(batches: list[Ids], pad_id: int, side: str) -> Ids:
    """The rows of all `batches` in one array, as wide as the last."""
    if len(batches) == 1:
        return batches[0]
    width, row = batches[-1].shape[1], 0
    joined = np.full((sum(map(len, batches)), width), pad_id, np.int64)
    for ids in batches:
        start = width - ids.shape[1] if side == "left" else 0
        joined[row : row + len(ids), start : start + ids.shape[1]] = ids
        row += len(ids)
    return joined


def _numbers(words: int, answer: Any) -> Numbers:
    """What a callable gave, as a row for each word."""
    if hasattr(answer, "detach"):
        answer = answer.detach().cpu().double()
    array = _floats(answer)
    if array is not None and array.shape == () and words == 1:
        return array.reshape(1, 1)
    if array is None or array.ndim not in (1, 2) or len(array) != words or array.size == 0:
        gave = type(answer).__name__ if array is None else f"the shape {array.shape}"
        raise ModelError(
            f"the model gave {gave} for {words} words; it must give a number for each word, in the shape "
            f"({words},), or one for each class, in the shape ({words}, classes)"
        )
    return array.reshape(words, -1)


def _floats(answer: Any) -> Numbers | None:
    try:
        array = np.asarray(answer)
    except ValueError:
        return None
    return array.astype(np.float64, copy=False) if array.dtype.kind in "biuf" else None


def _joined(parts: list[Numbers]) -> Numbers:
    shapes = {part.shape[1] for part in parts}
    if len(shapes) > 1:
        raise ModelError(
            f"the model's shape changes: it gave {min(shapes)} numbers a word, and {max(shapes)}"
        )
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
