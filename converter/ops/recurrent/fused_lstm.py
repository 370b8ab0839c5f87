"""LSTMs that are fused with what feeds them, and cuDNN's."""

from collections.abc import Sequence
from itertools import accumulate

from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import LIST_ITEMS, require_at_most
from paddleops.converter.ops import lowers
from paddleops.converter.ops.nn.embedding import lookup_table
from paddleops.converter.ops.recurrent.lod_rnn import lstm
from paddleops.converter.ops.recurrent.rnn import rnn
from paddleops.converter.ops.recurrent.rnn_cells import Activation, activated, gates_of
from paddleops.converter.ops.sequence._operands import only_level
from paddleops.converter.toolkit import (
    Bucket,
    Dim,
    Value,
    arange,
    full,
    in_buckets,
    op,
    product,
    reshape,
    scan,
    slice_axis,
    squeeze,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape


@lowers("fused_embedding_fc_lstm", roles={"ids": "ids"})
def embedding_lstm(
    ids: Value,
    embeddings: Value,
    weight_h: Value,
    bias: Value,
    h0: Value | None,
    c0: Value | None,
    *,
    use_peepholes: bool = True,
    is_reverse: bool = False,
    use_seq: bool = True,
    gate_activation: Activation = "sigmoid",
    cell_activation: Activation = "tanh",
    candidate_activation: Activation = "tanh",
) -> tuple[Value, ...]:
    """The table already holds the gates' inputs and biases. Only the peepholes of Bias are read."""
    require((h0 is None) == (c0 is None), "it needs both H0 and C0, or neither")
    return lstm(
        lookup_table(ids, embeddings).with_lod(ids.lod),
        h0,
        c0,
        weight_h,
        op.Where(arange(bias.shape[-1]) < weight_h.shape[-1], 0, bias),
        use_peepholes=use_peepholes,
        is_reverse=is_reverse,
        gate_activation=gate_activation,
        cell_activation=cell_activation,
        candidate_activation=candidate_activation,
    )


@lowers("attention_lstm")
def attention_lstm(
    x: Value,
    c0: Value,
    h0: Value | None,
    attention_weight: Value,
    attention_bias: Value | None,
    attention_scalar: Value | None,
    attention_scalar_bias: Value | None,
    lstm_weight: Value,
    lstm_bias: Value,
    *,
    gate_activation: Activation = "sigmoid",
    cell_activation: Activation = "tanh",
    candidate_activation: Activation = "tanh",
) -> tuple[Value, ...]:
    """Each step reads a mean of its whole sequence, weighted by the rows and by the last cell."""
    require(x.rank == 2, f"X must have rank 2, not {x.rank}")
    segments, width, size = only_level(x), x.shape[1], lstm_weight.shape[-1] // 4
    attention_weight = require_shape(attention_weight, [width + size, 1], "AttentionWeight")
    lstm_weight = require_shape(lstm_weight, [size + width, 4 * size], "LSTMWeight")
    lstm_bias = require_shape(lstm_bias, [1, 4 * size], "LSTMBias")
    c0 = require_shape(c0, [segments.count, size], "C0")
    initial = [full(c0.shape, 0, x.dtype) if h0 is None else require_shape(h0, c0.shape, "H0"), c0]
    row_scores = _plus(x @ slice_axis(attention_weight, 0, width), attention_bias)
    cell_weight = slice_axis(attention_weight, width, width + size)

    def run(bucket: Bucket) -> Value:
        steps = bucket.steps(row_scores)
        is_real = arange(bucket.longest) < unsqueeze(bucket.lengths, 1)
        own_scores = transpose(squeeze(steps, 2), [1, 0])
        rows = op.Where(unsqueeze(is_real, 2), transpose(bucket.steps(x), [1, 0, 2]), 0)

        def step(_: Value, hidden: Value, cell: Value) -> list[Value]:
            scores = op.Relu(own_scores + cell @ cell_weight)
            if attention_scalar is not None:
                scores *= reshape(attention_scalar, [])
                scores = op.Relu(_plus(scores, attention_scalar_bias))
            weights = op.Softmax(op.Where(is_real, scores, float("-inf")), axis=1)
            read = squeeze(unsqueeze(weights, 1) @ rows, 1)
            *gates, fresh = gates_of(op.Concat(hidden, read, axis=1) @ lstm_weight + lstm_bias, 4)
            forget, admit, output = (activated(gate, gate_activation) for gate in gates)
            cell = forget * cell + admit * activated(fresh, candidate_activation)
            hidden = output * activated(cell, cell_activation)
            return [hidden, cell, op.Concat(hidden, cell, axis=1)]

        return scan(step, [steps], [bucket.select(state) for state in initial])

    # Padding costs its square here, so no saving in steps makes up for it.
    states = in_buckets(segments, run, [2 * size], x.dtype, step_cost=1)
    return tuple(slice_axis(states, i * size, (i + 1) * size, 1).with_lod(x.lod) for i in (0, 1))


def _plus(x: Value, number: Value | None) -> Value:
    return x if number is None else x + reshape(number, [])


@lowers("cudnn_lstm", near_zero="sums", roles={"init_h": "rnn_states", "init_c": "rnn_states"})
def cudnn_lstm(
    x: Value,
    init_h: Value,
    init_c: Value,
    w: Value | None,
    weight_list: Sequence[Value] = (),
    sequence_length: Value | None = None,
    *,
    dropout_prob: float = 0,
    is_bidirec: bool = False,
    hidden_size: int = 100,
    num_layers: int = 1,
    is_test: bool = False,
    seed: int = 0,
) -> tuple[Value, ...]:
    if w is not None and (is_test or not weight_list):
        weight_list = _unpacked(w, x.shape[-1], hidden_size, num_layers, 1 + is_bidirec)
    y, _, states = rnn(
        x,
        [init_h, init_c],
        weight_list,
        sequence_length,
        dropout_prob=dropout_prob,
        is_bidirec=is_bidirec,
        hidden_size=hidden_size,
        num_layers=num_layers,
        mode="LSTM",
        is_test=is_test,
    )
    return y, *states


def _unpacked(w: Value, width: Dim, size: int, layers: int, sides: int) -> list[Value]:
    """cuDNN's buffer holds two matrices for each cell, and then two biases for each."""
    require_at_most(layers, LIST_ITEMS, "layers")
    shapes: list[list[Dim]] = []
    for layer in range(layers):
        shapes += [[4 * size, sides * size if layer else width], [4 * size, size]] * sides
    shapes += [[4 * size]] * len(shapes)
    ends = list(accumulate(map(product, shapes)))
    w = require_shape(w, ends[-1:], "W")
    return [
        reshape(slice_axis(w, end - product(shape), end), shape)
        for shape, end in zip(shapes, ends, strict=True)
    ]
