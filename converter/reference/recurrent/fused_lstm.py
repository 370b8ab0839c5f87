"""LSTMs that are fused with what feeds them, and cuDNN's."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference.elementwise.activations import softmax
from paddleops.converter.reference.nn.embedding import lookup_table
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.recurrent.lod_rnn import lstm
from paddleops.converter.reference.recurrent.rnn import rnn
from paddleops.converter.reference.recurrent.rnn_cells import ACTIVATIONS, Activation


@computes("fused_embedding_fc_lstm")
def embedding_lstm(
    ids: Ragged,
    embeddings: Array,
    weight_h: Array,
    bias: Array,
    h0: Array | None,
    c0: Array | None,
    *,
    use_peepholes: bool = True,
    is_reverse: bool = False,
    use_seq: bool = True,
    gate_activation: Activation = "sigmoid",
    cell_activation: Activation = "tanh",
    candidate_activation: Activation = "tanh",
) -> tuple[Ragged, ...]:
    require((h0 is None) == (c0 is None), "it needs both H0 and C0, or neither")
    peepholes = bias.copy()
    peepholes[:, : weight_h.shape[1]] = 0
    return lstm(
        Ragged(lookup_table(ids.data, embeddings), ids.lod),
        h0,
        c0,
        weight_h,
        peepholes,
        use_peepholes=use_peepholes,
        is_reverse=is_reverse,
        gate_activation=gate_activation,
        cell_activation=cell_activation,
        candidate_activation=candidate_activation,
    )


@computes("attention_lstm")
def attention_lstm(
    x: Ragged,
    c0: Array,
    h0: Array | None,
    attention_weight: Array,
    attention_bias: Array | None,
    attention_scalar: Array | None,
    attention_scalar_bias: Array | None,
    lstm_weight: Array,
    lstm_bias: Array,
    *,
    gate_activation: Activation = "sigmoid",
    cell_activation: Activation = "tanh",
    candidate_activation: Activation = "tanh",
) -> tuple[Ragged, ...]:
    require(len(x.lod) == 1, "X must have one level of LoD")
    size = lstm_weight.shape[1] // 4
    h0 = np.zeros_like(c0) if h0 is None else h0
    for state in (h0, c0):
        require_shape(state, [len(x.lengths), size], "H0 or C0")
    gate, squash = ACTIVATIONS[gate_activation], ACTIVATIONS[cell_activation]
    states = []
    for rows, hidden, cell in zip(x.sequences, h0, c0, strict=True):
        for _ in rows:
            seen = np.hstack([rows, np.tile(cell, (len(rows), 1))])
            scores = _biased_relu(seen @ attention_weight, attention_bias)
            if attention_scalar is not None:
                scores = _biased_relu(scores * attention_scalar.item(), attention_scalar_bias)
            read = softmax(scores.ravel()) @ rows
            total = hidden @ lstm_weight[:size] + read @ lstm_weight[size:] + lstm_bias
            f, i, o, c = total.reshape(4, size)
            cell = gate(f) * cell + gate(i) * ACTIVATIONS[candidate_activation](c)
            hidden = gate(o) * squash(cell)
            states.append([hidden, cell])
    stacked = np.array(states, x.data.dtype).reshape(len(x.data), 2, size)
    return Ragged(stacked[:, 0], x.lod), Ragged(stacked[:, 1], x.lod)


def _biased_relu(x: Array, bias: Array | None) -> Array:
    return np.maximum(x + (0 if bias is None else bias.item()), 0)


@computes("cudnn_lstm")
def cudnn_lstm(
    x: Array,
    init_h: Array,
    init_c: Array,
    w: Array | None,
    weight_list: Sequence[Array] = (),
    sequence_length: Array | None = None,
    *,
    dropout_prob: float = 0,
    is_bidirec: bool = False,
    hidden_size: int = 100,
    num_layers: int = 1,
    is_test: bool = False,
    seed: int = 0,
) -> tuple[Array, ...]:
    if w is not None and (is_test or not weight_list):
        sides, gates = 1 + is_bidirec, 4 * hidden_size
        matrices, rest = [], w
        for cell in range(num_layers * sides):
            for width in (x.shape[2] if cell < sides else sides * hidden_size, hidden_size):
                matrices.append(rest[: gates * width].reshape(gates, width))
                rest = rest[gates * width :]
        weight_list = [*matrices, *rest.reshape(len(matrices), gates)]
    y, _, (last_h, last_c) = rnn(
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
    return y, last_h, last_c
