"""GRU and LSTM over the sequences of a LoD tensor, whose rows are already the gates' inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.ops import lowers
from paddleops.converter.ops.recurrent import rnn_cells
from paddleops.converter.ops.recurrent.native_layer import NativeLayer
from paddleops.converter.ops.recurrent.rnn_cells import Activation
from paddleops.converter.toolkit import (
    Bucket,
    Dim,
    Segments,
    Value,
    constant,
    full,
    in_buckets,
    op,
    reshape,
    scan,
    slice_axis,
    transpose,
)
from paddleops.converter.toolkit.checks import require_shape

# What a step costs by itself, in sequences that take it.
_SCAN_STEP_COST = 8


@lowers("gru", keeps_lod="input")
def gru(
    input: Value,
    h0: Value | None,
    weight: Value,
    bias: Value | None,
    *,
    activation: Activation = "tanh",
    gate_activation: Activation = "sigmoid",
    is_reverse: bool = False,
    origin_mode: bool = False,
) -> Value:
    weights, width = rnn_cells.gru_weights(weight), weight.shape[1]
    size = width // 3
    bias = full([1, width], 0, input.dtype) if bias is None else bias
    layer = _Layer.of(input, require_shape(bias, [1, width], "Bias"), is_reverse, H0=(h0, size))

    def step(x: Value, hidden: Value) -> list[Value]:
        return [rnn_cells.gru_step(x, hidden, weights, activation, gate_activation, origin_mode)[2]]

    has_node = current().target.all_rnn_variants and gate_activation == "sigmoid"
    if not (has_node and layer.can_be_native(activation)):
        return layer.stepped(step)
    # ONNX has only the origin mode. The other's update gate is 1 - sigmoid(x) = sigmoid(-x).
    signs = np.repeat(np.array([1 if origin_mode else -1, 1, 1], FLOAT32), _known(size))
    recurrence = op.Concat(*weights, axis=1)
    node = layer.node("GRU", recurrence, lambda x: x * signs, [gate_activation, activation])
    return node.over(Segments.of(input))


@lowers("lstm")
def lstm(
    input: Value,
    h0: Value | None,
    c0: Value | None,
    weight: Value,
    bias: Value,
    *,
    use_peepholes: bool = True,
    is_reverse: bool = False,
    gate_activation: Activation = "sigmoid",
    cell_activation: Activation = "tanh",
    candidate_activation: Activation = "tanh",
) -> tuple[Value, Value]:
    size = weight.shape[-1] // 4
    weight = require_shape(weight, [size, 4 * size], "Weight")
    bias, peepholes = _bias_and_peepholes(bias, size, use_peepholes)
    layer = _Layer.of(input, bias, is_reverse, H0=(h0, size), C0=(c0, size))
    activations = gate_activation, candidate_activation, cell_activation
    step = _LstmStep(weight, peepholes, *activations)
    is_plain = peepholes is None and activations == ("sigmoid", "tanh", "tanh")
    target = current().target
    has_node = is_plain or (
        target.all_rnn_variants and (peepholes is None or target.lstm_peepholes)
    )
    if has_node and layer.can_be_native(*activations):
        # Paddle's gates are c, i, f, o and its peepholes i, f, o; ONNX's go i, o, f, c.
        arranged = partial(rnn_cells.reordered, order=[1, 3, 2, 0])
        peepholes = None if peepholes is None else rnn_cells.reordered(peepholes, [0, 2, 1])
        hidden = layer.node("LSTM", weight, arranged, activations, peepholes).over(
            Segments.of(input)
        )
    else:
        hidden = layer.stepped(step)
    # ONNX's LSTM gives only the last cell. This second pass is written only if something reads it.
    return hidden.with_lod(input.lod), layer.stepped(step, state=1).with_lod(input.lod)


@lowers("lstmp")
def lstmp(
    input: Value,
    h0: Value | None,
    c0: Value | None,
    weight: Value,
    proj_weight: Value,
    bias: Value,
    *,
    use_peepholes: bool = True,
    is_reverse: bool = False,
    cell_clip: float = 0,
    proj_clip: float = 0,
    gate_activation: Activation = "sigmoid",
    cell_activation: Activation = "tanh",
    candidate_activation: Activation = "tanh",
    proj_activation: Activation = "tanh",
) -> tuple[Value, Value]:
    size, projected = weight.shape[-1] // 4, proj_weight.shape[-1]
    weight = require_shape(weight, [projected, 4 * size], "Weight")
    proj_weight = require_shape(proj_weight, [size, projected], "ProjWeight")
    bias, peepholes = _bias_and_peepholes(bias, size, use_peepholes)
    layer = _Layer.of(input, bias, is_reverse, H0=(h0, projected), C0=(c0, size))
    activations = gate_activation, candidate_activation, cell_activation
    lstm_step = _LstmStep(weight, peepholes, *activations, cell_clip)
    # Paddle applies the cell's activation in place of any other, and models were trained so.
    activation = proj_activation if proj_activation == "identity" else cell_activation

    def step(x: Value, projection: Value, cell: Value) -> list[Value]:
        hidden, cell = lstm_step(x, projection, cell)
        return [_clipped(rnn_cells.activated(hidden @ proj_weight, activation), proj_clip), cell]

    return layer.stepped(step).with_lod(input.lod), layer.stepped(step, state=1).with_lod(input.lod)


def _bias_and_peepholes(bias: Value, size: Dim, use_peepholes: bool) -> tuple[Value, Value | None]:
    bias = require_shape(bias, [1, size * (7 if use_peepholes else 4)], "Bias")
    peepholes = slice_axis(bias, 4 * size, 7 * size, 1) if use_peepholes else None
    return slice_axis(bias, 0, 4 * size, 1), peepholes


def _clipped(x: Value, limit: float) -> Value:
    return op.Clip(x, -limit, limit) if limit > 0 else x


def _known(size: Dim) -> int:
    assert isinstance(size, int)
    return size


@dataclass(frozen=True)
class _LstmStep:
    weight: Value
    peepholes: Value | None
    gate_activation: Activation
    candidate_activation: Activation
    cell_activation: Activation
    cell_clip: float = 0

    def __call__(self, x: Value, hidden: Value, cell: Value) -> list[Value]:
        candidate, *gates = rnn_cells.gates_of(x + hidden @ self.weight, 4)

        def gate(index: int, seen: Value) -> Value:
            total = gates[index]
            if self.peepholes is not None:
                size = self.peepholes.shape[1] // 3
                total += seen * slice_axis(self.peepholes, index * size, (index + 1) * size, 1)
            return rnn_cells.activated(total, self.gate_activation)

        candidate = rnn_cells.activated(candidate, self.candidate_activation)
        cell = _clipped(gate(0, cell) * candidate + gate(1, cell) * cell, self.cell_clip)
        return [gate(2, cell) * rnn_cells.activated(cell, self.cell_activation), cell]


@dataclass(frozen=True)
class _Layer:
    x: Value
    bias: Value
    reverse: bool
    initial: Sequence[Value | None]
    sizes: Sequence[Dim]

    @classmethod
    def of(
        cls, x: Value, bias: Value, reverse: bool, **states: tuple[Value | None, Dim]
    ) -> "_Layer":
        """`states` has each state's initial value, if any, and size."""
        require(is_float(x.dtype), f"Input must have a float dtype, not {x.dtype}")
        segments = Segments.of(x)
        initial = [
            None if given is None else require_shape(given, [segments.count, size], slot)
            for slot, (given, size) in states.items()
        ]
        x = require_shape(x, [segments.rows, bias.shape[1]], "Input")
        return cls(x, bias, reverse, initial, [size for _, size in states.values()])

    def can_be_native(self, *activations: Activation) -> bool:
        is_sized = all(isinstance(size, int) for size in (self.sizes[0], *self.bias.shape))
        return self.x.dtype == FLOAT32 and is_sized and "identity" not in activations

    def node(
        self,
        op_type: str,
        recurrence: Value,
        arranged: Callable[[Value], Value],
        activations: Sequence[Activation],
        peepholes: Value | None = None,
    ) -> NativeLayer:
        """The layer as ONNX's own node. `arranged` turns Paddle's gates into ONNX's."""
        x, weight, bias = _feeding_fc(self.x, self.bias)
        w, r = (transpose(arranged(matrix), [1, 0]) for matrix in (weight, recurrence))
        size, bias = _known(self.sizes[0]), arranged(bias)
        return NativeLayer(
            op_type, size, x, w, r, bias, self.initial, activations, peepholes, self.reverse
        )

    def stepped(self, step: Callable[..., list[Value]], state: int = 0) -> Value:
        """One of the states at each row, from a Scan of `states = step(x, *states)`."""
        biased = self.x + self.bias

        def run(bucket: Bucket) -> Value:
            steps = bucket.steps(biased)

            def body(x: Value, *states: Value) -> list[Value]:
                updated = step(x, *states)
                return [*updated, updated[state]]

            initial = [
                full([steps.shape[1], size], 0, steps.dtype) if s is None else bucket.select(s)
                for s, size in zip(self.initial, self.sizes, strict=True)
            ]
            return scan(body, [steps], initial)

        segments, row_shape = Segments.of(self.x), [self.sizes[state]]
        return in_buckets(
            segments, run, row_shape, self.x.dtype, step_cost=_SCAN_STEP_COST, reverse=self.reverse
        )


def _feeding_fc(x: Value, bias: Value) -> tuple[Value, Value, Value]:
    """x + bias as `source @ weight + bias`, so that the native node does the fc's work itself."""
    width = _known(bias.shape[1])
    sources, weights, biases = [], [], [bias]
    for term in _terms(x):
        if term != x and term.weight and term.shape in ((width,), (1, width)):
            biases.append(reshape(term, [1, width]))
        elif term.shape == x.shape and (factors := _factors(term)):
            sources.append(factors[0])
            weights.append(factors[1])
            biases += factors[2:]
        else:
            return x, constant(np.eye(width, dtype=FLOAT32)), bias
    return op.Concat(*sources, axis=1), op.Concat(*weights, axis=0), reduce(add, biases)


def _terms(x: Value) -> list[Value]:
    if x.node.op_type not in ("Add", "Sum"):
        return [x]
    return [term for part in x.node.inputs if part is not None for term in _terms(part)]


def _factors(x: Value) -> list[Value]:
    """The matrix, the constant weight and any constant bias row that x is the product of."""
    is_product = x.node.op_type in ("MatMul", "Gemm") and not x.node.attributes
    operands = [operand for operand in x.node.inputs if operand is not None]
    if not is_product or operands[0].rank != 2 or not all(c.weight for c in operands[1:]):
        return []
    is_plain = operands[1].rank == 2 and all(c.shape[:-1] in ((), (1,)) for c in operands[2:])
    return operands if is_plain else []
