"""How far rounding alone can move a program's outputs, on given inputs."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from paddleops.converter.dtypes import Array
from paddleops.converter.errors import Error
from paddleops.converter.program import Program
from paddleops.converter.reference import Evaluation
from paddleops.converter.reference.ragged import Ragged

_RUNS = 4
# The noise on each op's results, in units of the last place: about what a long sum loses.
_ULPS = 4
_FEWEST_ELEMENTS = 8


def shaken_results(program: Program, feeds: Mapping[str, Any]) -> list[dict[str, Array]]:
    """The reference's outputs, a few times over, with every op rounding differently."""
    results = []
    for seed in range(_RUNS):
        with suppress(Error):
            results.append(_Shaken(program, feeds, seed).results())
    return results


class _Shaken(Evaluation):
    def __init__(self, program: Program, feeds: Mapping[str, Any], seed: int) -> None:
        super().__init__(program, feeds)
        self._random = np.random.default_rng(seed)

    def stored(self, result: Any, lod_source: Any) -> Any:
        x = super().stored(result, lod_source)
        # Sizes and other small numbers that are held as floats are exact.
        if not isinstance(x, Ragged) or x.data.dtype.kind != "f" or x.data.size < _FEWEST_ELEMENTS:
            return x
        is_inexact = np.isfinite(x.data) & (x.data != np.rint(x.data))
        magnitudes = np.abs(x.data[is_inexact])
        if not magnitudes.size or magnitudes.min() == magnitudes.max():
            return x
        noise = self._random.standard_normal(magnitudes.size, np.float32)
        data = x.data.copy()
        data[is_inexact] += noise * magnitudes * (_ULPS * np.finfo(data.dtype).eps)
        return Ragged(data, x.lod)
