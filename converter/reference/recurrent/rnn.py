"""Stacked recurrent layers over a padded batch, as Paddle 2 and 3 save them."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference.elementwise.unary import sigmoid


@computes("rnn")
def rnn(
    x: Array,
    pre_state: Sequence[Array],
    weight_list: Sequence[Array],
    sequence_length: Array | None,
    dropout_state_in: Any = None,
    *,
    dropout_prob: float = 0,
    is_bidirec: bool = False,
    input_size: int = 10,
    hidden_size: int = 100,
    num_layers: int = 1,
    mode: Literal["LSTM", "GRU", "RNN_TANH", "RNN_RELU"] = "RNN_TANH",
    seed: int = 0,
    is_test: bool = False,
) -> tuple[Array, None, list[Array]]:
    require(is_test or dropout_prob == 0 or num_layers == 1, "it drops values at random")
    steps, batch, _ = x.shape
    lengths = np.full(batch, steps) if sequence_length is None else sequence_length.ravel()
    require(((lengths >= 0) & (lengths <= steps)).all(), "a sequence length is out of range")
    require(len(lengths) == batch, "SequenceLength must have a number for each sequence")
    sides, half = 1 + is_bidirec, len(weight_list) // 2
    for state in pre_state:
        require_shape(state, (num_layers * sides, batch, hidden_size), "PreState")
    states = np.stack(pre_state, axis=1)
    for layer in range(num_layers):
        outputs = np.zeros((sides, steps, batch, hidden_size), x.dtype)
        for side in range(sides):
            cell = layer * sides + side
            w_input, w_state = weight_list[2 * cell : 2 * cell + 2]
            b_input, b_state = weight_list[half + 2 * cell : half + 2 * cell + 2]
            fed = x @ w_input.T + b_input
            for time in reversed(range(steps)) if side else range(steps):
                running = lengths > time
                old = states[cell][:, running]
                new = _step(mode, fed[time, running], old[0] @ w_state.T + b_state, old)
                states[cell][:, running] = new
                outputs[side, time, running] = new[0]
        x = np.concatenate(outputs, axis=2)
    return x, None, list(states.swapaxes(0, 1))


def _step(mode: str, fed: Array, carried: Array, states: Array) -> list[Array]:
    match mode:
        case "LSTM":
            i, f, g, o = np.split(fed + carried, 4, axis=1)
            cell = sigmoid(f) * states[1] + sigmoid(i) * np.tanh(g)
            return [sigmoid(o) * np.tanh(cell), cell]
        case "GRU":
            (x_r, x_z, x_c), (h_r, h_z, h_c) = np.split(fed, 3, 1), np.split(carried, 3, 1)
            z = sigmoid(x_z + h_z)
            return [z * states[0] + (1 - z) * np.tanh(x_c + sigmoid(x_r + h_r) * h_c)]
        case "RNN_TANH":
            return [np.tanh(fed + carried)]
    return [np.maximum(fed + carried, 0)]
