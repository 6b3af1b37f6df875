"""How one module is called, and where its answer is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .._errors import ModelError
from .._functions import Ids

# The parameters of `forward` that are filled in, by their names.
LENGTHS = ("lengths", "length", "lens", "seq_lens", "seq_lengths")
REAL_MASKS = ("attention_mask",)
PADDING_MASKS = ("padding_mask", "key_padding_mask", "src_key_padding_mask")


@dataclass(frozen=True)
class Reader:
    """Runs a module on rows of ids."""

    module: torch.nn.Module
    device: torch.device
    # That of its weights, for one-hot input.
    dtype: torch.dtype
    # The names of its parameters for lengths and masks.
    extras: tuple[str, ...]
    output_name: str | None
    fixed_length: int | None
    pad_id: int | None
    one_hot: int | None = None
    time_first: bool = False
    per_step: bool = False

    def inputs(self, ids: Ids, real: NDArray[np.bool_]) -> dict[str, torch.Tensor]:
        """The module's arguments; the first has no name of its own. `real` is false where `ids` pad."""
        words = self._moved(ids.T if self.time_first else ids)
        if self.one_hot:
            words = torch.nn.functional.one_hot(words, self.one_hot).to(self.dtype)
        inputs = {"tokens": words}
        for name in self.extras:
            if name in LENGTHS:
                # Packing wants its lengths on the CPU.
                inputs[name] = torch.from_numpy(real.sum(axis=1))
            else:
                inputs[name] = self._moved(real.astype(np.int64) if name in REAL_MASKS else ~real)
        return inputs

    def output(self, words: torch.Tensor, *extras: torch.Tensor) -> torch.Tensor:
        """The tensor with the module's answer."""
        given = self.module(words, **dict(zip(self.extras, extras, strict=True)))
        if isinstance(given, Mapping):
            given = given[self.output_name or ("logits" if "logits" in given else next(iter(given)))]
        elif isinstance(given, tuple | list):
            given = getattr(given, self.output_name) if self.output_name else given[0]
        if not isinstance(given, torch.Tensor):
            raise ModelError(f"the module gave {type(given).__name__}; it must give a tensor")
        return given

    def numbers(self, ids: Ids, real: NDArray[np.bool_] | None = None) -> torch.Tensor:
        """A row for each word, with a number for each class, still on the device."""
        real = self.unpadded(ids) if real is None else real
        return self.read(self.output(*self.inputs(ids, real).values()), real)

    def unpadded(self, ids: Ids) -> NDArray[np.bool_]:
        """The places that are not padding to a fixed length."""
        return np.ones(ids.shape, np.bool_) if self.fixed_length is None else np.asarray(ids != self.pad_id)

    def read(self, output: torch.Tensor, real: NDArray[np.bool_]) -> torch.Tensor:
        """The rows in `output`. One with a row for each step is read at the last real step."""
        rows, width = real.shape
        if output.numel() == 0 or output.numel() % (rows * width if self.per_step else rows):
            raise ModelError(
                f"the module gave the shape {tuple(output.shape)} for {rows} words of {width} ids"
            )
        if not self.per_step:
            return output.reshape(rows, -1)
        steps = output.reshape((width, rows, -1) if self.time_first else (rows, width, -1))
        places = self._moved(np.arange(rows)), self._moved(width - 1 - real[:, ::-1].argmax(axis=1))
        return steps[places[::-1] if self.time_first else places]

    def _moved(self, array: NDArray[Any]) -> torch.Tensor:
        # Without waiting, so that the next batch is prepared while the device is at work.
        tensor = torch.from_numpy(np.ascontiguousarray(array))
        return tensor.to(self.device, non_blocking=self.device.type == "cuda")
