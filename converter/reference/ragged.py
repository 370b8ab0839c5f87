"""An array with its LoD."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error, require
from paddleops.converter.program.feeds import fed_array, fed_offsets, given_levels
from paddleops.converter.program.ir import Feed, describe_tensor


@dataclass(frozen=True, eq=False)
class Ragged:
    data: Array
    lod: tuple[Array, ...] = ()

    @property
    def offsets(self) -> Array:
        """The last level."""
        require(
            self.lod,
            "it needs a tensor with LoD, and this one has none. "
            'If that comes from a feed, declare the feed with "lod_level": 1.',
        )
        return np.asarray(self.lod[-1])

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @property
    def sequences(self) -> list[Array]:
        return [self.data[start:end] for start, end in pairwise(self.offsets)]

    def __str__(self) -> str:
        return describe_tensor(self.data.dtype, self.data.shape, len(self.lod))


def offsets_of(lengths: Any) -> Array:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def fed_tensor(given: Mapping[str, Any], feed: Feed) -> Ragged:
    data = fed_array(given, feed)
    lod: list[Any] = []
    try:
        for offsets in fed_offsets(given, feed, len(data) if data.ndim else 0):
            lod.insert(0, offsets)
    except Error as error:
        if len(lod) < given_levels(given, feed):
            raise
        lod[:0] = [_Unusable(error)] * (feed.lod_level - len(lod))
    return Ragged(data, tuple(lod))


class _Unusable:
    """Missing offsets. As in the ONNX model, they matter only if the program uses them."""

    def __init__(self, error: Error) -> None:
        self._error = error

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise self._error

    __array__ = __getattr__ = __getitem__ = __iter__ = __len__ = _refuse
