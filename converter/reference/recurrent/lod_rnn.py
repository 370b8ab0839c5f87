"""GRU and LSTM over the sequences of a LoD tensor, whose rows are already the gates' inputs."""

from collections.abc import Callable, Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.recurrent.rnn_cells import ACTIVATIONS, Activation, gru_step


@computes("gru", keeps_lod="input")
def gru(
    input: Ragged,
    h0: Array | None,
    weight: Array,
    bias: Array | None,
    *,
    activation: Activation = "tanh",
    gate_activation: Activation = "sigmoid",
    is_reverse: bool = False,
    origin_mode: bool = False,
) -> Ragged:
    require_shape(input.data, (len(input.data), weight.shape[1]), "Input")
    activate, gate = ACTIVATIONS[activation], ACTIVATIONS[gate_activation]

    def step(x: Array, hidden: Array) -> list[Array]:
        x = x if bias is None else x + bias
        return [gru_step(x, hidden, weight, activate, gate, origin_mode)[2]]

    return _states_by_row(input, [(h0, len(weight))], step, is_reverse)[0]


@computes("lstm")
def lstm(
    input: Ragged,
    h0: Array | None,
    c0: Array | None,
    weight: Array,
    bias: Array,
    *,
    use_peepholes: bool = True,
    is_reverse: bool = False,
    gate_activation: Activation = "sigmoid",
    cell_activation: Activation = "tanh",
    candidate_activation: Activation = "tanh",
) -> tuple[Ragged, ...]:
    activations = gate_activation, cell_activation, candidate_activation
    return _lstm(input, h0, c0, weight, bias, use_peepholes, is_reverse, activations)


@computes("lstmp")
def lstmp(
    input: Ragged,
    h0: Array | None,
    c0: Array | None,
    weight: Array,
    proj_weight: Array,
    bias: Array,
    *,
    use_peepholes: bool = True,
    is_reverse: bool = False,
    cell_clip: float = 0,
    proj_clip: float = 0,
    gate_activation: Activation = "sigmoid",
    cell_activation: Activation = "tanh",
    candidate_activation: Activation = "tanh",
    proj_activation: Activation = "tanh",
) -> tuple[Ragged, ...]:
    # Paddle reads proj_activation only as a switch, and applies cell_activation.
    squash = ACTIVATIONS["identity" if proj_activation == "identity" else cell_activation]

    def project(hidden: Array) -> Array:
        return _clip(squash(hidden @ proj_weight), proj_clip)

    activations = gate_activation, cell_activation, candidate_activation
    return _lstm(
        input, h0, c0, weight, bias, use_peepholes, is_reverse, activations, cell_clip, project
    )


def _lstm(
    input: Ragged,
    h0: Array | None,
    c0: Array | None,
    weight: Array,
    bias: Array,
    use_peepholes: bool,
    is_reverse: bool,
    activations: Sequence[Activation],
    cell_clip: float = 0,
    project: Callable[[Array], Array] = lambda hidden: hidden,
) -> tuple[Ragged, ...]:
    require_shape(input.data, (len(input.data), weight.shape[1]), "Input")
    size = weight.shape[1] // 4
    gate, squash, candidate = (ACTIVATIONS[name] for name in activations)
    peepholes = bias[0, 4 * size :] if use_peepholes else np.zeros(3 * size, bias.dtype)
    peep_i, peep_f, peep_o = peepholes.reshape(3, size)

    def step(x: Array, hidden: Array, cell: Array) -> list[Array]:
        c, i, f, o = np.split(x + bias[:, : 4 * size] + hidden @ weight, 4, axis=1)
        admitted = gate(i + peep_i * cell) * candidate(c)
        cell = _clip(gate(f + peep_f * cell) * cell + admitted, cell_clip)
        return [project(gate(o + peep_o * cell) * squash(cell)), cell]

    return _states_by_row(input, [(h0, len(weight)), (c0, size)], step, is_reverse)


def _clip(x: Array, limit: float) -> Array:
    return np.clip(x, -limit, limit) if limit > 0 else x


def _states_by_row(
    x: Ragged,
    initial: Sequence[tuple[Array | None, int]],
    step: Callable[..., list[Array]],
    reverse: bool,
) -> tuple[Ragged, ...]:
    """At each time, step the sequences that have not yet ended."""
    offsets, lengths, dtype = x.offsets, x.lengths, x.data.dtype
    states = [np.zeros((len(lengths), size), dtype) if s is None else s for s, size in initial]
    require(all(len(s) == len(lengths) for s in states), "H0 and C0 need a row for each sequence")
    for state, (_, size) in zip(states, initial, strict=True):
        require_shape(state, (len(lengths), size), "H0 or C0")
    results = [np.empty((len(x.data), size), dtype) for _, size in initial]
    running = np.arange(len(lengths))
    for time in range(lengths.max(initial=0)):
        goes_on = lengths[running] > time
        running = running[goes_on]
        rows = offsets[running + 1] - 1 - time if reverse else offsets[running] + time
        states = step(x.data[rows], *(state[goes_on] for state in states))
        for result, state in zip(results, states, strict=True):
            result[rows] = state
    return tuple(Ragged(result, x.lod) for result in results)
