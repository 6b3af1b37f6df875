"""Words and samples in lists, dicts and data frames."""

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from . import _native
from ._errors import InputError
from ._options import FilePath, spells_spaces

_VALUE_COLUMNS = ("label", "confidence", "probability")


class Frame(Protocol):
    """A data frame, such as those of pandas and Polars."""

    @property
    def columns(self) -> Any: ...
    def __getitem__(self, column: Any, /) -> Any: ...


Word: TypeAlias = str | Sequence[str | int]
Sample: TypeAlias = FilePath | Mapping[Any, float] | Iterable[tuple[Word, float]] | Frame
Words: TypeAlias = Sample | Iterable[Word]


class _Rows(NamedTuple):
    words: list[Any]
    values: list[float] | None = None
    # What the values are, where a column's name says so.
    kind: str | None = None


def as_path(source: object) -> str | None:
    """The path that `source` is, if it is one."""
    return os.fsdecode(source) if isinstance(source, str | os.PathLike) else None


def words(session: _native.Session, source: Words, alphabet: list[str], symbols: str) -> _native.Words:
    """Words over `alphabet`, with the labels that they have."""
    if (path := as_path(source)) is not None:
        return _native.Words.read(session, path, alphabet, symbols)
    return _native.Words(*_rows(source), alphabet, _mode(alphabet, symbols))


def sample(session: _native.Session, source: Any, alphabet: list[str] | None, symbols: str) -> _native.Sample:
    """Words that each have a label, a confidence or a probability."""
    if (path := as_path(source)) is not None:
        return _native.Sample.read(session, path, alphabet, symbols)
    rows = _rows(source)
    if not rows.words:
        raise InputError("the sample is empty; add labelled words")
    if rows.values is None:
        raise InputError(
            "a sample gives each word a value; pass (word, value) pairs, a dict from word to value, or a "
            "frame with the columns `word` and one of `label`, `confidence` or `probability`"
        )
    return _native.Sample(rows.words, rows.values, rows.kind, alphabet, _mode(alphabet, symbols))


def _mode(alphabet: list[str] | None, symbols: str) -> str:
    return "chars" if symbols == "auto" and spells_spaces(alphabet or []) else symbols


def _rows(source: Any) -> _Rows:
    if hasattr(source, "columns"):
        return _columns({str(name).strip().lower(): source[name] for name in source.columns})
    if isinstance(source, Mapping):
        is_table = "word" in source and not isinstance(source["word"], numbers.Real)
        return _columns(source) if is_table else _Rows(list(source), _numbers(source.values()))
    rows = source.tolist() if hasattr(source, "tolist") else list(source)
    if rows and all(map(_is_pair, rows)):
        return _Rows([word for word, _ in rows], _numbers(value for _, value in rows))
    return _Rows(rows)


def _is_pair(row: Any) -> bool:
    """Whether a row is a word with its value, and not a word of two symbols."""
    is_two = isinstance(row, tuple | list) and len(row) == 2
    return is_two and not isinstance(row[1], str) and isinstance(row[0], Iterable)


def _columns(table: Mapping[str, Any]) -> _Rows:
    kinds = [kind for kind in _VALUE_COLUMNS if kind in table]
    if "word" not in table or len(kinds) > 1:
        raise InputError(
            f"the table has the columns {list(table)}; it needs `word`, and at most one of `label`, "
            "`confidence` and `probability`"
        )
    cells = [_word(cell) for cell in table["word"]]
    if not kinds:
        return _Rows(cells)
    values = _numbers(table[kinds[0]])
    if len(values) != len(cells):
        raise InputError(f"the table has {len(cells)} words and {len(values)} values; give each word one")
    return _Rows(cells, values, kinds[0])


def _word(cell: Any) -> Any:
    """As in a file, an empty cell is the empty word."""
    if isinstance(cell, Iterable):
        return cell
    if isinstance(cell, numbers.Real) and cell == cell:
        raise InputError(
            f"the word {cell} is a number, and has lost any leading zeros; read the column as text, "
            'as with `pandas.read_csv(..., dtype={"word": str})`'
        )
    return ""


def _numbers(values: Iterable[Any]) -> list[float]:
    try:
        return [float(value) for value in values]
    except (TypeError, ValueError) as error:
        raise InputError(f"a word's value must be a number, True or False: {error}") from None
