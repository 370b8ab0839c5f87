"""OpenCV runs only the plainest LSTM rightly. Other recurrent layers are written step by step."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.rule import Results, Step
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.shapes import full, split_axis, transpose, unsqueeze
from paddleops.converter.workarounds.opencv_layers import sizes_of

_DEFAULT_ACTIVATIONS = {
    "GRU": ["Sigmoid", "Tanh"],
    "LSTM": ["Sigmoid", "Tanh", "Tanh"],
    "RNN": ["Tanh"],
}
_PLAIN_ATTRIBUTES = {"direction", "hidden_size"}


def is_plain_lstm(node: Node) -> bool:
    """Whether it has the default activations, and neither lengths nor peepholes."""
    is_default = node.op_type == "LSTM" and node.attributes.keys() <= _PLAIN_ATTRIBUTES
    return is_default and len(node.inputs) == 7 and node.inputs[4] is None


class _Cell(NamedTuple):
    """One direction of a layer."""

    node: Node
    recurrence: Value
    bias: Value
    peepholes: Value | None
    activations: Sequence[Callable[[Value], Value]]


def unroll(step: Step) -> Results | None:
    node, attributes = step.node, step.node.attributes
    if node.op_type not in _DEFAULT_ACTIVATIONS or not all(x.static_shape for x in node.operands):
        return None
    has_constants = all(each.weight for each in node.operands[1:])
    if is_plain_lstm(node) and has_constants and not any(step.results[1:]):
        return None
    if attributes.keys() - _PLAIN_ATTRIBUTES - {"activations", "linear_before_reset"}:
        return None
    sides = [_run_side(node, side) for side in range(sizes_of(node.operands[1])[0])]
    outputs, *finals = zip(*sides, strict=True)
    return [_stack(outputs, 1), *(_stack(final, 0) for final in finals)]


def _stack(parts: Sequence[Value], axis: int) -> Value:
    return op.Concat(*(unsqueeze(part, axis) for part in parts), axis=axis)


def _run_side(node: Node, side: int) -> list[Value]:
    """One direction's outputs and final states."""
    inputs: list[Any] = [*node.inputs, *[None] * (8 - len(node.inputs))]
    x, w, r, bias, lengths, *initial, peepholes = inputs
    (steps, batch, _), (_, gates, size) = sizes_of(x), sizes_of(r)

    def own(operand: Value | None, *shape: int) -> Value:
        return full(shape, 0, x.dtype) if operand is None else op.Gather(operand, side)

    defaults = _DEFAULT_ACTIVATIONS[node.op_type]
    names = node.attributes.get("activations", defaults * 2)[side * len(defaults) :]
    input_bias, state_bias = split_axis(own(bias, 2 * gates), [gates] * 2, 0)
    peepholes = None if peepholes is None else own(peepholes)
    activations = [getattr(op, name) for name in names[: len(defaults)]]
    cell = _Cell(node, transpose(own(r), [1, 0]), state_bias, peepholes, activations)
    states = [own(state, batch, size) for state in initial[: 1 + (node.op_type == "LSTM")]]
    projected = x @ transpose(own(w), [1, 0]) + input_bias
    is_backwards = side == 1 or node.attributes.get("direction") == "reverse"
    outputs = {}
    for time in range(steps)[:: -1 if is_backwards else 1]:
        new = _STEPS[node.op_type](cell, op.Gather(projected, time), *states)
        outputs[time] = new[0]
        if lengths is not None and (lengths.constant is None or lengths.constant.min() <= time):
            is_running = unsqueeze(lengths, 1) > time
            outputs[time] = op.Where(is_running, new[0], 0)
            new = [op.Where(is_running, *pair) for pair in zip(new, states, strict=True)]
        states = new
    return [_stack([outputs[time] for time in range(steps)], 0), *states]


def _gates(x: Value, count: int) -> Sequence[Value]:
    return split_axis(x, [sizes_of(x)[-1] // count] * count, -1)


def _rnn_step(cell: _Cell, x: Value, hidden: Value) -> list[Value]:
    return [cell.activations[0](x + hidden @ cell.recurrence + cell.bias)]


def _lstm_step(cell: _Cell, x: Value, hidden: Value, memory: Value) -> list[Value]:
    gate, propose, show = cell.activations
    enter, leave, forget, candidate = _gates(x + hidden @ cell.recurrence + cell.bias, 4)
    if cell.peepholes is not None:
        to_enter, to_leave, to_forget = _gates(cell.peepholes, 3)
        enter, forget = enter + to_enter * memory, forget + to_forget * memory
    memory = gate(forget) * memory + gate(enter) * propose(candidate)
    if cell.peepholes is not None:
        leave += to_leave * memory
    return [gate(leave) * show(memory), memory]


def _gru_step(cell: _Cell, x: Value, hidden: Value) -> list[Value]:
    gate, propose = cell.activations
    recurrent = hidden @ cell.recurrence + cell.bias
    update, reset, _ = _gates(gate(x + recurrent), 3)
    if cell.node.attributes.get("linear_before_reset"):
        past = reset * _gates(recurrent, 3)[2]
    else:
        past = (reset * hidden) @ _gates(cell.recurrence, 3)[2] + _gates(cell.bias, 3)[2]
    return [(1 - update) * propose(_gates(x, 3)[2] + past) + update * hidden]


_STEPS: dict[str, Callable[..., list[Value]]] = {
    "GRU": _gru_step,
    "LSTM": _lstm_step,
    "RNN": _rnn_step,
}
