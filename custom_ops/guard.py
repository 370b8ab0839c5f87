"""The one wrapper round every custom op. An exception that left it would abort the process."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LOG = logging.getLogger("paddleops")


class _Direct:
    """A result that onnxruntime-extensions copies as one buffer.

    The library calls `.flatten().tolist()` on results, which for an array costs 200 times as much.
    It reads the buffer's bits as the declared dtype, so the dtype must be exactly that.
    """

    def __init__(self, array: Any, dtype: np.dtype[Any]) -> None:
        contiguous = np.asarray(array, dtype, order="C")
        self.shape = contiguous.shape
        self._flat = contiguous.reshape(-1)

    def flatten(self) -> "_Direct":
        return self

    def tolist(self) -> NDArray[Any]:
        return self._flat


def guard(
    name: str, function: Callable[..., Any], outputs: Sequence[tuple[np.dtype[Any], int]]
) -> Callable[..., tuple[_Direct, ...]]:
    """Wrap a function so that it never raises: it gives each (dtype, rank), then a status."""
    succeeded, failed = (_Direct(status, np.dtype(np.int64)) for status in (0, 1))
    failure = (*(_Direct(np.zeros((0,) * rank), dtype) for dtype, rank in outputs), failed)

    def call(*inputs: NDArray[Any]) -> tuple[_Direct, ...]:
        try:
            with np.errstate(all="ignore"):
                returned = function(*inputs)
            results = returned if isinstance(returned, tuple) else (returned,)
            checked = [_convert(x, *output) for x, output in zip(results, outputs, strict=True)]
            return (*checked, succeeded)
        except BaseException:
            with suppress(BaseException):
                _LOG.exception("the custom op %s failed", name)
            return failure

    return call


def _convert(result: Any, dtype: np.dtype[Any], rank: int) -> _Direct:
    if not isinstance(result, np.ndarray | np.generic) or result.ndim != rank:
        raise TypeError(f"a result must be an array of rank {rank}, not {result!r:.80}")
    return _Direct(result, dtype)
