"""One step of a GRU or an LSTM, and the ops that take just that."""

from collections.abc import Sequence
from typing import Literal

from paddleops.converter.ops import lowers
from paddleops.converter.toolkit import Value, op, reshape, slice_axis, split_axis
from paddleops.converter.toolkit.checks import require_shape

Activation = Literal["identity", "sigmoid", "tanh", "relu"]
_BY_CODE: tuple[Activation, ...] = ("identity", "sigmoid", "tanh", "relu")


def activated(x: Value, activation: Activation) -> Value:
    return x if activation == "identity" else getattr(op, activation.title())(x)


def gates_of(x: Value, count: int) -> tuple[Value, ...]:
    """The last axis in equal parts."""
    return split_axis(x, [x.shape[-1] // count] * count, -1)


def reordered(x: Value, order: Sequence[int]) -> Value:
    """The gates along the last axis, in another order."""
    size = x.shape[-1] // len(order)
    parts = [slice_axis(x, gate * size, (gate + 1) * size, -1) for gate in order]
    return op.Concat(*parts, axis=-1, shape=x.shape)


def gru_weights(weight: Value) -> tuple[Value, Value]:
    """The [H, 3H] buffer holds an [H, 2H] matrix for the gates, then an [H, H] one."""
    size = weight.shape[-1] // 3
    blocks = reshape(require_shape(weight, [size, 3 * size], "Weight"), [3, size, size])
    return reshape(slice_axis(blocks, 0, 2), [size, 2 * size]), op.Gather(blocks, 2)


def gru_step(
    x: Value,
    hidden: Value,
    weights: tuple[Value, Value],
    activation: Activation,
    gate_activation: Activation,
    origin_mode: bool,
) -> tuple[Value, Value, Value]:
    """All three gates, the state once it is reset, and the new state."""
    size = weights[1].shape[0]
    gates = activated(slice_axis(x, 0, 2 * size, 1) + hidden @ weights[0], gate_activation)
    update, reset = gates_of(gates, 2)
    kept = reset * hidden
    candidate = activated(slice_axis(x, 2 * size, 3 * size, 1) + kept @ weights[1], activation)
    chosen, other = (hidden, candidate) if origin_mode else (candidate, hidden)
    return op.Concat(gates, candidate, axis=1), kept, update * (chosen - other) + other


@lowers("gru_unit")
def gru_unit(
    input: Value,
    hidden_prev: Value,
    weight: Value,
    bias: Value | None,
    *,
    activation: Literal[0, 1, 2, 3] = 2,
    gate_activation: Literal[0, 1, 2, 3] = 1,
    origin_mode: bool = False,
) -> tuple[Value, Value, Value]:
    weights, batch, width = gru_weights(weight), input.shape[0], weight.shape[1]
    x = require_shape(input, [batch, width], "Input")
    hidden = require_shape(hidden_prev, [batch, width // 3], "HiddenPrev")
    if bias is not None:
        x = x + require_shape(bias, [1, width], "Bias")
    activations = _BY_CODE[activation], _BY_CODE[gate_activation]
    return gru_step(x, hidden, weights, *activations, origin_mode)


@lowers("lstm_unit")
def lstm_unit(x: Value, c_prev: Value, *, forget_bias: float = 0) -> tuple[Value, Value]:
    x = require_shape(x, [c_prev.shape[0], 4 * c_prev.shape[-1]], "X")
    admit, forget, output, candidate = gates_of(x, 4)
    cell = op.Sigmoid(forget + forget_bias) * c_prev + op.Sigmoid(admit) * op.Tanh(candidate)
    return cell, op.Sigmoid(output) * op.Tanh(cell)
