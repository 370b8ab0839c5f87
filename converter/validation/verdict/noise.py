"""How far rounding alone can move a program's results, on given inputs."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error
from paddleops.converter.ops import traits_of
from paddleops.converter.program.ir import Op, Program, Var, walk
from paddleops.converter.reference import Evaluation
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.validation.verdict.comparison import Spread

_MOST_PAIRS = 4
# The relative noise on each op's results. At 128 units in the last place it is well above what a
# long sum loses, so that it flips every near tie. Half precision has room for only two.
_NOISE = {"float64": 2.0**-45, "float32": 2.0**-16, "float16": 2.0**-9, "bfloat16": 2.0**-6}
# Real rounding may have this share of the noise's effect. Quantised and float16 numbers move in
# steps, so there a small error can have a large effect.
_SMOOTH_MARGIN, _STEPPED_MARGIN = 1 / 8, 2
_FEWEST_ELEMENTS = 8


@dataclass
class Rounding:
    """Noisy runs of the reference. Each pair has opposite noise, so that one flips a near tie."""

    program: Program
    feeds: Mapping[str, Any]
    # For a few ops out of a program: their operands, which the model had too, bit for bit.
    operands: Mapping[Var, Any] = field(default_factory=dict)
    noise: float | None = None  # on float32, for a model that computes it in a narrower dtype

    def __post_init__(self) -> None:
        self._pairs: list[list[dict[str, Array]]] = []
        is_quantised = any(traits_of(op).quantizes for op in walk(self.program.ops))
        self._is_stepped = (is_quantised and not self.operands) or self.noise is not None

    def spreads(self, name: str, centre: Array) -> Iterator[Spread]:
        others: list[Array] = []
        for seed in range(_MOST_PAIRS):
            if seed == len(self._pairs):
                self._pairs.append(list(self._pair(seed)))
            others = [*others, *(results[name] for results in self._pairs[seed])]
            yield Spread(centre, others, _STEPPED_MARGIN if self._is_stepped else _SMOOTH_MARGIN)

    def _pair(self, seed: int) -> Iterator[dict[str, Array]]:
        for sign in (1, -1):
            evaluation = _NoisyEvaluation(self, seed, sign)
            with suppress(Error):
                yield evaluation.results()
            self._is_stepped |= evaluation.met_half_precision


class _NoisyEvaluation(Evaluation):
    def __init__(self, rounding: Rounding, seed: int, sign: int) -> None:
        super().__init__(rounding.program, rounding.feeds)
        self._seed, self._sign, self._tensors = seed, sign, 0
        self._noise = _NOISE | ({"float32": rounding.noise} if rounding.noise else {})
        self._keeps_exact_ties = bool(rounding.operands)
        self.met_half_precision = False
        # Noise on a weight would change its quantised levels, and so move every result.
        self._constants = set(map(Var, rounding.program.weights))
        self._is_constant = False
        operands = {var: x for var, x in rounding.operands.items() if var not in self._constants}
        self.values |= {var: self._add_noise(x) for var, x in operands.items()}

    def run_op(self, op: Op) -> None:
        self._is_constant = traits_of(op).quantizes and self._constants.issuperset(op.reads)
        if self._is_constant:
            self._constants.update(op.writes)
        super().run_op(op)

    def wrap_result(self, result: Any, lod_source: Any) -> Any:
        x = super().wrap_result(result, lod_source)
        return x if self._is_constant else self._add_noise(x)

    def _add_noise(self, x: Any) -> Any:
        self._tensors += 1
        # Sizes and other small numbers that are held as floats are exact.
        if not isinstance(x, Ragged) or x.data.size < _FEWEST_ELEMENTS:
            return x
        if x.data.dtype.name not in _NOISE or (x.data == x.data.flat[0]).all():
            return x
        self.met_half_precision |= x.data.itemsize == 2
        random = np.random.default_rng([self._seed, self._tensors])
        noise = random.standard_normal(x.data.size, np.float32)
        if self._keeps_exact_ties:
            _, firsts, places = np.unique(x.data.ravel(), return_index=True, return_inverse=True)
            noise = noise[firsts][places]
        with np.errstate(all="ignore"):
            scale = self._sign * self._noise[x.data.dtype.name]
            change = x.data * noise.reshape(x.data.shape) * scale
            data = np.where(_is_round(x.data), x.data, x.data + change)
        return Ragged(data.astype(x.data.dtype), x.lod)


def _is_round(x: Array) -> Array:
    """Numbers such as 3 and 0.5 were not rounded, and a tie between them is no near tie."""
    scaled = x * 16 if x.itemsize > 2 else x
    return np.asarray(scaled == np.rint(scaled))
