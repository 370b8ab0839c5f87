"""Run a model on ragged lists."""

from collections.abc import Mapping, Sequence
from itertools import count, pairwise, takewhile
from typing import Any

import numpy as np

from paddleops.converter.base.aliases import Plugins
from paddleops.converter.base.dtypes import Array, as_dtype
from paddleops.converter.base.errors import Error, located, require
from paddleops.converter.program.feeds import given_levels, require_known_names
from paddleops.converter.program.ir import Feed, describe_tensor, lod_name
from paddleops.converter.runtime.runner import OnnxModel, Runner, python_ops_of


class Session:
    """A converted model that takes and returns ragged lists, in place of LoD offsets.

    model: a path, or an `onnx.ModelProto`.
    provider: `cpu`, `cuda` or another of ONNX Runtime's. One that is missing is an error.
    custom_ops: run `paddleops` nodes as Python custom ops, not as their standard bodies.
    plugins: the files whose NumPy functions the model's nodes call.
    """

    def __init__(
        self,
        model: OnnxModel,
        provider: str = "cpu",
        *,
        custom_ops: bool = False,
        plugins: Plugins = None,
    ) -> None:
        self._runner = Runner(model, provider, custom_ops, python_ops_of(plugins))

    def run(self, feeds: Mapping[str, Any]) -> dict[str, Any]:
        """The outputs by name. One with LoD is a list of arrays, nested by level.

        An input with LoD is a list of sequences, nested by level; or its packed rows, with
        offsets under `x.lod0` and so on.
        """
        require_known_names(feeds, self._runner.feeds)
        given = dict(feeds)
        for feed in self._runner.feeds:
            is_ragged = feed.lod_level and not given_levels(given, feed)
            if is_ragged and isinstance(given.get(feed.name), list | tuple):
                with located(f"the input {feed.name!r}"):
                    given |= _packed(given[feed.name], feed)
        return _nested(self._runner.run(given))


def _packed(items: Sequence[Any], feed: Feed) -> dict[str, Array]:
    arrays = {}
    for level in range(feed.lod_level):
        require(
            all(isinstance(item, list | tuple) or np.ndim(item) for item in items),
            f"it must be a list of sequences, nested {feed.lod_level} deep",
        )
        arrays[lod_name(feed.name, level)] = np.cumsum([0, *map(len, items)], dtype=np.int64)
        if level < feed.lod_level - 1:
            items = [inner for item in items for inner in item]
    no_rows = np.zeros([0, *(d if isinstance(d, int) else 1 for d in feed.shape[1:])], feed.dtype)
    sequences = [_rows(item, feed) for item in items if len(item)] or [no_rows]
    if len({rows.shape[1:] for rows in sequences}) > 1:
        raise Error(f"its rows differ in shape; it is {describe_tensor(feed.dtype, feed.shape)}")
    return {feed.name: np.concatenate(sequences), **arrays}


def _rows(sequence: Any, feed: Feed) -> Array:
    rows = as_dtype(sequence, feed.dtype)
    # Paddle's ids are a column, which nobody types as one.
    lacking = feed.shape[rows.ndim :]
    return rows.reshape(*rows.shape, *[1] * len(lacking)) if set(lacking) == {1} else rows


def _nested(results: dict[str, Array]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    while results:
        name = next(iter(results))
        items: Any = results.pop(name)
        levels = list(takewhile(results.__contains__, (lod_name(name, k) for k in count())))
        for offsets in map(results.pop, reversed(levels)):
            items = [items[start:end] for start, end in pairwise(offsets.tolist())]
        nested[name] = items
    return nested
