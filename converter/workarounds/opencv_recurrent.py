"""OpenCV runs only the plainest LSTM rightly. Other recurrent layers are written step by step."""

from collections.abc import Sequence

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.rule import Results, Step
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.shapes import split_axis, transpose, unsqueeze
from paddleops.converter.workarounds.opencv_layers import sizes_of

_KNOWN_ATTRIBUTES = {"direction", "hidden_size", "linear_before_reset"}


def is_plain(node: Node) -> bool:
    """Whether it has the default activations and no peepholes."""
    return node.attributes.keys() <= _KNOWN_ATTRIBUTES and len(node.inputs) <= 7


def unroll(step: Step) -> Results | None:
    node = step.node
    if node.op_type not in ("GRU", "LSTM", "RNN") or not is_plain(node):
        return None
    if not all(x.static_shape for x in node.operands):
        return None
    x, w, r, bias, lengths, *initial = (*node.inputs, None, None)[: max(len(node.inputs), 5)]
    is_native = node.op_type == "LSTM" and lengths is None and not any(step.results[1:])
    if is_native and all(each.weight for each in node.operands[1:]):
        return None
    if bias is None or len(initial) != node.output_count - 1 or None in initial:
        return None
    assert x is not None
    direction = node.attributes.get("direction", "forward")
    sides = []
    for side in range(1 + (direction == "bidirectional")):
        own = [op.Gather(each, side) for each in (w, r, bias, *initial)]
        sides.append(_run(node, x, own, lengths, backwards=side == 1 or direction == "reverse"))
    outputs, *finals = zip(*sides, strict=True)
    return [_stack(outputs, 1), *(_stack(final, 0) for final in finals)]


def _stack(parts: Sequence[Value], axis: int) -> Value:
    return op.Concat(*(unsqueeze(part, axis) for part in parts), axis=axis)


def _run(
    node: Node, x: Value, own: Sequence[Value], lengths: Value | None, *, backwards: bool
) -> list[Value]:
    """One direction's outputs and final states."""
    w, r, bias, *states = own
    input_bias, state_bias = split_axis(bias, [w.shape[0]] * 2, 0)
    projected, r = x @ transpose(w, [1, 0]) + input_bias, transpose(r, [1, 0])
    outputs = {}
    for time in range(sizes_of(x)[0])[:: -1 if backwards else 1]:
        new = _next_states(node, op.Gather(projected, time), states, r, state_bias)
        outputs[time] = new[0]
        if lengths is not None:
            is_running = unsqueeze(lengths, 1) > time
            outputs[time] = op.Where(is_running, new[0], 0)
            new = [op.Where(is_running, *pair) for pair in zip(new, states, strict=True)]
        states = new
    return [_stack([outputs[time] for time in sorted(outputs)], 0), *states]


def _next_states(
    node: Node, x: Value, states: Sequence[Value], r: Value, bias: Value
) -> list[Value]:
    hidden, size = states[0], node.attributes["hidden_size"]
    recurrent = hidden @ r + bias
    if node.op_type == "RNN":
        return [op.Tanh(x + recurrent)]
    if node.op_type == "LSTM":
        enter, leave, forget, candidate = split_axis(x + recurrent, [size] * 4, 1)
        cell = op.Sigmoid(forget) * states[1] + op.Sigmoid(enter) * op.Tanh(candidate)
        return [op.Sigmoid(leave) * op.Tanh(cell), cell]
    update, reset, _ = split_axis(op.Sigmoid(x + recurrent), [size] * 3, 1)
    if node.attributes.get("linear_before_reset"):
        past = reset * split_axis(recurrent, [size] * 3, 1)[2]
    else:
        past = split_axis((reset * hidden) @ r + bias, [size] * 3, 1)[2]
    candidate = op.Tanh(split_axis(x, [size] * 3, 1)[2] + past)
    return [(1 - update) * candidate + update * hidden]
