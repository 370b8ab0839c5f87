"""One step of a GRU or an LSTM, and the ops that take just that."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference.elementwise.unary import sigmoid

Activation = Literal["identity", "sigmoid", "tanh", "relu"]
Function = Callable[[Array], Array]


# In the order of gru_unit's codes.
ACTIVATIONS: dict[str, Function] = {
    "identity": lambda x: x,
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
}


@computes("gru_unit")
def gru_unit(
    input: Array,
    hidden_prev: Array,
    weight: Array,
    bias: Array | None,
    *,
    activation: Literal[0, 1, 2, 3] = 2,
    gate_activation: Literal[0, 1, 2, 3] = 1,
    origin_mode: bool = False,
) -> tuple[Array, Array, Array]:
    require_shape(input, (len(input), weight.shape[1]), "Input")
    require_shape(hidden_prev, (len(input), len(weight)), "HiddenPrev")
    by_code = list(ACTIVATIONS.values())
    x = input if bias is None else input + bias
    return gru_step(
        x, hidden_prev, weight, by_code[activation], by_code[gate_activation], origin_mode
    )


def gru_step(
    x: Array, hidden: Array, weight: Array, activate: Function, gate: Function, origin_mode: bool
) -> tuple[Array, Array, Array]:
    size = len(weight)
    gate_weight, candidate_weight = np.split(weight.ravel(), [2 * size * size])
    gates = gate(x[:, : 2 * size] + hidden @ gate_weight.reshape(size, 2 * size))
    update, reset = np.split(gates, 2, axis=1)
    candidate = activate(x[:, 2 * size :] + (reset * hidden) @ candidate_weight.reshape(size, size))
    if origin_mode:
        new = update * hidden + (1 - update) * candidate
    else:
        new = (1 - update) * hidden + update * candidate
    return np.hstack([gates, candidate]), reset * hidden, new


@computes("lstm_unit")
def lstm_unit(x: Array, c_prev: Array, *, forget_bias: float = 0) -> tuple[Array, Array]:
    require_shape(x, (len(c_prev), 4 * c_prev.shape[1]), "X")
    i, f, o, g = np.split(x, 4, axis=1)
    cell = sigmoid(f + forget_bias) * c_prev + sigmoid(i) * np.tanh(g)
    return cell, sigmoid(o) * np.tanh(cell)
