"""Stacked recurrent layers over a padded batch, as Paddle 2 and 3 save them."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from paddleops.converter.base.dtypes import FLOAT32, INT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.ops import lowers
from paddleops.converter.ops.recurrent.rnn_cells import gates_of, reordered
from paddleops.converter.ops.sequence._operands import per_sequence
from paddleops.converter.toolkit import (
    Dim,
    Value,
    cast,
    emit,
    fail_if,
    full,
    loop,
    maximum,
    op,
    reshape,
    slice_axis,
    squeeze,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.workarounds.ort_empty_tensors import pad_empty

Mode = Literal["LSTM", "GRU", "RNN_TANH", "RNN_RELU"]
# Paddle's gates (i, f, c, o; and r, z, h) in ONNX's order.
_GATES = {"LSTM": [0, 3, 1, 2], "GRU": [1, 0, 2], "RNN_TANH": [0], "RNN_RELU": [0]}


class _Direction(NamedTuple):
    """Each has the gates along its last axis."""

    input_weight: Value
    state_weight: Value
    input_bias: Value
    state_bias: Value


@lowers("rnn", near_zero="sums", roles={"pre_state": "rnn_states"})
def rnn(
    x: Value,
    pre_state: Sequence[Value],
    weight_list: Sequence[Value],
    sequence_length: Value | None,
    dropout_state_in: Any = None,
    *,
    dropout_prob: float = 0,
    is_bidirec: bool = False,
    input_size: int = 10,
    hidden_size: int = 100,
    num_layers: int = 1,
    mode: Mode = "RNN_TANH",
    seed: int = 0,
    is_test: bool = False,
) -> tuple[Value, None, list[Value]]:
    require(x.rank == 3, f"Input must be [steps, batch, features], not of rank {x.rank}")
    require(
        is_test or dropout_prob == 0 or num_layers == 1,
        "it drops values at random between its layers. Save the model in eval mode.",
    )
    sides, state_count = 1 + is_bidirec, 1 + (mode == "LSTM")
    cells, (steps, batch, _) = num_layers * sides, x.shape
    require(len(weight_list) == 4 * cells, f"WeightList must hold {4 * cells} tensors")
    require(len(pre_state) == state_count, f"PreState must hold {state_count} for {mode}")
    states = [require_shape(state, [cells, batch, hidden_size], "PreState") for state in pre_state]
    lengths = None
    if sequence_length is not None:
        lengths = per_sequence(cast(sequence_length, INT64), batch, "SequenceLength")
        message = "a sequence length is negative, or more than the number of steps"
        lengths = fail_if(lengths, (lengths < 0) | (lengths > steps), message)

    has_node = mode != "RNN_RELU" or current().target.all_rnn_variants
    has_node &= lengths is None or current().target.rnn_lengths
    run = _native if has_node and x.dtype == FLOAT32 else _stepped
    finals = []
    for first in range(0, cells, sides):
        shape = len(_GATES[mode]) * hidden_size, x.shape[2], hidden_size
        directions = [_direction(weight_list, first + side, *shape) for side in range(sides)]
        initial = [slice_axis(state, first, first + sides) for state in states]
        x, *final = run(mode, x, directions, initial, lengths)
        finals.append(final)
    return x, None, [op.Concat(*layers, axis=0) for layers in zip(*finals, strict=True)]


def _direction(
    weights: Sequence[Value], cell: int, gates: int, width: Dim, size: int
) -> _Direction:
    """All the cells' matrices come first, and then all their biases."""
    matrices, biases = weights[2 * cell :], weights[len(weights) // 2 + 2 * cell :]
    return _Direction(
        transpose(require_shape(matrices[0], [gates, width], "an input weight"), [1, 0]),
        transpose(require_shape(matrices[1], [gates, size], "a state weight"), [1, 0]),
        *(require_shape(bias, [gates], "a bias") for bias in biases[:2]),
    )


def _native(
    mode: Mode,
    x: Value,
    directions: Sequence[_Direction],
    initial: Sequence[Value],
    lengths: Value | None,
) -> list[Value]:
    (steps, batch, _), sides, size = x.shape, len(directions), directions[0].state_weight.shape[0]
    w, r, input_bias, state_bias = (
        op.Concat(*(unsqueeze(reordered(part, _GATES[mode]), 0) for part in parts), axis=0)
        for parts in zip(*directions, strict=True)
    )
    attributes: dict[str, Any] = {"hidden_size": size}
    if sides == 2:
        attributes["direction"] = "bidirectional"
    if mode == "GRU":
        attributes["linear_before_reset"] = 1
    if mode == "RNN_RELU":
        attributes["activations"] = ["Relu"] * sides
    inputs = [
        pad_empty(x, 0, 1),
        transpose(w, [0, 2, 1]),
        transpose(r, [0, 2, 1]),
        op.Concat(input_bias, state_bias, axis=1),
        None if lengths is None else cast(pad_empty(lengths, 0), INT32),
        *(pad_empty(state, 1) for state in initial),
    ]
    shapes = [[maximum(steps, 1), sides, maximum(batch, 1), size]]
    shapes += [shapes[0][1:]] * len(initial)
    y, *final = emit(mode.partition("_")[0], inputs, attributes, shapes=shapes)
    y = op.Slice(y, [0, 0], [steps, batch], [0, 2], shape=[steps, sides, batch, size])
    y = squeeze(y, 1) if sides == 1 else transpose(y, [0, 2, 1, 3])
    # A sequence with no steps keeps its initial state, where ONNX gives zeros.
    has_run = steps > 0 if lengths is None else unsqueeze(lengths > 0, 1)
    final = [slice_axis(state, 0, batch, 1) for state in final]
    if has_run is not True:
        final = [op.Where(has_run, new, old) for new, old in zip(final, initial, strict=True)]
    return [reshape(y, [steps, batch, sides * size]), *final]


def _stepped(
    mode: Mode,
    x: Value,
    directions: Sequence[_Direction],
    initial: Sequence[Value],
    lengths: Value | None,
) -> list[Value]:
    steps, batch, _ = x.shape
    ends = unsqueeze(full([batch], steps, INT64) if lengths is None else lengths, 1)

    def run(side: int, direction: _Direction) -> list[Value]:
        inputs = x @ direction.input_weight + direction.input_bias

        def body(step: Value, *old: Value) -> list[Value]:
            time = steps - 1 - step if side else step
            carried = old[0] @ direction.state_weight + direction.state_bias
            new = _step(mode, op.Gather(inputs, time), carried, old)
            kept = [op.Where(time < ends, *pair) for pair in zip(new, old, strict=True)]
            return [*kept, op.Where(time < ends, new[0], 0)]

        *final, y = loop(body, [op.Gather(state, side) for state in initial], trips=steps)
        y = reshape(y, [steps, batch, direction.state_weight.shape[0]])
        if side:
            y = op.Slice(y, [-1], [-steps - 1], [0], [-1], shape=y.shape)
        return [y, *(unsqueeze(state, 0) for state in final)]

    outputs, *finals = zip(*(run(*pair) for pair in enumerate(directions)), strict=True)
    return [op.Concat(*outputs, axis=2), *(op.Concat(*states, axis=0) for states in finals)]


def _step(mode: Mode, fed: Value, carried: Value, states: Sequence[Value]) -> list[Value]:
    """The next states, given what the input and the hidden state each bring to the gates."""
    if mode == "LSTM":
        admit, forget, candidate, output = gates_of(fed + carried, 4)
        cell = op.Sigmoid(forget) * states[1] + op.Sigmoid(admit) * op.Tanh(candidate)
        return [op.Sigmoid(output) * op.Tanh(cell), cell]
    if mode == "GRU":
        reset, update, _ = gates_of(op.Sigmoid(fed + carried), 3)
        candidate = op.Tanh(gates_of(fed, 3)[2] + reset * gates_of(carried, 3)[2])
        return [update * (states[0] - candidate) + candidate]
    return [op.Tanh(fed + carried) if mode == "RNN_TANH" else op.Relu(fed + carried)]
