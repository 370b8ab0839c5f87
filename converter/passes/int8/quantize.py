"""Put quantisers into a float graph, where a plan says.

The result is plain QDQ, as a Paddle model's is, and the same pass gives it integer kernels.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, Array
from paddleops.converter.base.level_names import Grid
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import emit, op, with_shape
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Results, Step
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.int8 import kernels
from paddleops.converter.passes.int8.layers import QuantizedLayer, is_depthwise
from paddleops.converter.passes.int8.levels import UINT8, clip_levels
from paddleops.converter.passes.int8.plan import (
    Plan,
    Planner,
    is_selection,
    uniform_affine,
)
from paddleops.converter.program.ir import Weight
from paddleops.converter.toolkit.quantized import INT8

# Two such weights, times two levels of 255, still fit the int16 of a processor without VNNI.
_SAFE_LEVEL = 64
HARD_SWISH_FLOOR = -3.0


@dataclass(frozen=True)
class Statistics:
    """Of a tensor, over the calibration inputs."""

    low: float  # the range to keep, which holds 0
    high: float
    means: Array  # for each index of axis 1


@dataclass(frozen=True)
class _Quantized:
    integers: Value
    grid: Grid
    # What the levels lack of the real numbers. The next convolution adds it to its bias.
    remainder: float = 0.0

    @property
    def operands(self) -> tuple[Array, Array]:
        return np.array(self.grid.scale, FLOAT32), np.array(self.grid.zero, self.integers.dtype)

    @property
    def range(self) -> list[float]:
        limits = np.iinfo(self.integers.dtype)
        return self.grid.numbers(np.array([limits.min, limits.max])).tolist()

    def dequantize(self) -> Value:
        # Signed levels are left for the runtime to fuse, so no workaround may hide them from it.
        is_signed = self.integers.dtype == INT8
        return emit("DequantizeLinear", [self.integers, *self.operands], pinned=is_signed)[0]


class Quantizer:
    """Makes quantised copies of one graph."""

    def __init__(
        self, traced: Traced, planner: Planner, statistics: Mapping[Value, Statistics]
    ) -> None:
        self._traced, self._planner, self._statistics = traced, planner, statistics
        self._has_kernels = traced.graph.target.integer_kernels
        self._rounded = cache(_round_weights)

    def apply(self, plan: Plan) -> tuple[Traced, dict[str, list[float]]]:
        """The graph, and the range of each variable whose label now names a quantised copy."""
        self._plan = plan
        self._quantized: dict[Value, _Quantized] = {}  # by the old graph's tensor
        result = replay(self._traced, self._rewrite)
        named = {
            n: self._quantized[x] for n, x in self._traced.labels.items() if x in self._quantized
        }
        with result.graph.building():
            labels = {**result.labels, **{name: x.dequantize() for name, x in named.items()}}
        return replace(result, labels=labels), {name: x.range for name, x in named.items()}

    def _rewrite(self, step: Step) -> Results | None:
        old, node = step.original, step.node
        assert old is not None
        if old in self._plan.layers and old.op_type == "MatMul":
            return [self._multiply(old, node)]
        old_y = self._planner.result_of.get(old)
        if old_y is None or not (old in self._plan.nodes or old_y in self._plan.results):
            return None
        if old in self._plan.nodes and (shifted := self._reinterpret(old)):
            self._quantized[old_y] = shifted
            return [shifted.dequantize()]
        y = self._compute(old, node) if old in self._plan.nodes else _result(node)
        y = with_shape(y, step.results[0] and step.results[0].dims)
        if old_y not in self._plan.results:
            return [y]
        if is_selection(old):
            source = self._quantized[old.operands[0]]
            integers = op.QuantizeLinear(y, *source.operands)
            self._quantized[old_y] = replace(source, integers=integers)
        return [self._levels(old_y, y).dequantize()]

    def _levels(self, old: Value, new: Value) -> _Quantized:
        """Of a tensor, which is quantised now if it has not been."""
        if old not in self._quantized:
            grid, dtype = self._grid(old), UINT8 if self._has_kernels else INT8
            integers = op.QuantizeLinear(new, np.float32(grid.scale), np.array(grid.zero, dtype))
            self._quantized[old] = _Quantized(integers, grid)
        return self._quantized[old]

    def _grid(self, x: Value) -> Grid:
        low, high = self._statistics[x].low, self._statistics[x].high
        if not self._has_kernels:
            return Grid(max(-low, high) / 127, 0)
        if self._planner.feeds_only_hard_swish(x):
            # Level 0 is -3 and level 2 * zero is 3, where the gate is shut and where it is open.
            zero = min(max(int(255 * 3 / (high + 3)), 1), 127)
            return Grid(3 / zero, zero)
        scale = (high - low) / 255
        return Grid(scale, round(-low / scale))

    def _reinterpret(self, old: Node) -> _Quantized | None:
        """A scale and a shift, as the same levels on another grid."""
        if not self._has_kernels or (step := uniform_affine(old)) is None:
            return None
        x, factor, shift = self._quantized[step.x], step.scale.item(0), step.shift.item(0)
        scale, shift = x.grid.scale * factor, shift + x.remainder * factor
        zero = round(x.grid.zero - shift / scale)
        remainder = shift - (x.grid.zero - zero) * scale
        return _Quantized(x.integers, Grid(scale, zero), remainder) if 0 <= zero <= 255 else None

    def _compute(self, old: Node, node: Node) -> Value:
        if old.op_type == "Conv":
            return self._convolve(old, node)
        if self._has_kernels and old.op_type == "HardSwish":
            levels = self._quantized[old.operands[0]]
            gate = clip_levels(levels.integers, 0, 2 * levels.grid.zero)
            return (
                levels.dequantize() * _Quantized(gate, Grid(levels.grid.scale / 6, 0)).dequantize()
            )
        data = self._planner.operands[old]
        inputs = [
            self._levels(x, new).dequantize() if x in data and new is not None else new
            for x, new in zip(old.inputs, node.inputs, strict=True)
        ]
        return _result(current().copy(node, inputs, node.attributes))

    def _layer(self, old: Node, node: Node, x: Value) -> QuantizedLayer:
        integers, scales, _ = self._rounded(old)
        weight = current().weight(Weight.of(integers), old.operands[1].node.name)
        bias = old.operands[2].constant if len(old.operands) > 2 else np.zeros(len(scales))
        return QuantizedLayer(node, x, weight, scales, np.asarray(bias, FLOAT64))

    def _convolve(self, old: Node, node: Node) -> Value:
        x = self._levels(old.operands[0], node.operands[0])
        layer = self._layer(old, node, x.dequantize())
        # Rounded weights shift the mean of each channel, and the bias can undo that.
        means = self._statistics[old.operands[0]].means
        lost = self._rounded(old)[2]
        drift = lost[:, 0] * means if is_depthwise(old) else lost @ means
        if x.remainder:
            integers = self._rounded(old)[0]
            drift = drift + x.remainder * layer.scales * integers.reshape(len(lost), -1).sum(1)
        layer = replace(layer, bias=layer.bias + drift)
        return kernels.with_room_for_bias(layer, x.operands[0]).emit()

    def _multiply(self, old: Node, node: Node) -> Value:
        x = node.operands[0]
        if not self._has_kernels:
            return self._layer(old, node, self._levels(old.operands[0], x).dequantize()).emit()
        # Finding the range at each run costs a matrix product little, and needs no data.
        levels = emit("DynamicQuantizeLinear", [x], shapes=[x.dims, [], []])
        return self._layer(old, node, op.DequantizeLinear(*levels)).emit()


def _result(node: Node) -> Value:
    return Value(node, 0, FLOAT32, None)


def _round_weights(node: Node) -> tuple[Array, Array, Array]:
    """A layer's int8 weights, their scales, and a Conv's rounding errors summed over its window."""
    weights = node.operands[1].node.attributes["value"].read()
    is_conv = node.op_type == "Conv"
    rows = weights.reshape(len(weights), -1) if is_conv else weights.T
    largest = np.abs(rows).max(1, keepdims=True)
    top = 127 if is_depthwise(node) else _SAFE_LEVEL
    scales = np.where(largest > 1e-20, largest / top, np.float32(1e-20))
    levels = np.rint(rows / scales)
    if not is_conv:
        return levels.T.astype(INT8, order="C"), scales.ravel().astype(FLOAT64), np.zeros(0)
    lost = (rows - levels * scales).reshape(*weights.shape[:2], -1).sum(2, FLOAT64)
    return levels.astype(INT8).reshape(weights.shape), scales.ravel().astype(FLOAT64), lost
