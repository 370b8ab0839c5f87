import numpy as np
import pytest

from paddleops.converter.export.targets import target_for
from paddleops.converter.graph.serialization import serialize
from paddleops.converter.ops.nn.attention import attend
from paddleops.converter.passes.pipeline import run_passes
from paddleops.converter.toolkit import op, transpose
from support.harness import floats, run, session
from support.rewriting import fused_ops, trace

Q, K, V = floats(2, 3, 4, 8), floats(2, 3, 5, 8) / 2, floats(2, 3, 5, 6)
LOWEST = np.finfo(np.float32).min


def weights(q, k, mask=None, axis=-1):
    scores = q @ transpose(k, [*range(k.rank - 2), k.rank - 1, k.rank - 2]) / 3
    return op.Softmax(scores if mask is None else mask + scores, axis=axis)


def attention(q, k, v, mask=None):
    return weights(q, k, mask) @ v


def test_fixed_sizes_give_one_node():
    assert fused_ops(attention, Q, K, V, dynamic=()) == ["Attention"]


@pytest.mark.parametrize("dynamic", [(), (0,)])
def test_heads_that_are_part_of_the_batch(dynamic):
    assert "Attention" in fused_ops(attention, Q[0], K[0], V[0], floats(4, 5), dynamic=dynamic)


@pytest.mark.parametrize("shape", [(2, 1, 1, 5), (2, 1, 4, 5), (4, 5), (5,), (4, 1), ()])
@pytest.mark.parametrize("dynamic", [(), (0, 2, 3)])
def test_masks_that_broadcast(shape, dynamic):
    mask = np.asarray(floats(*shape))
    assert "Attention" in fused_ops(attention, Q, K, V, mask, dynamic=dynamic)


@pytest.mark.parametrize("hidden", [-1e4, LOWEST, -np.inf])
def test_a_row_that_is_all_masked(hidden):
    mask = np.zeros((4, 5), np.float32)
    mask[0], mask[1, 2:] = hidden, hidden
    assert "Attention" in fused_ops(attention, Q * 0, K, V, mask)


@pytest.mark.parametrize(
    "arrays",
    [
        (Q[:0], K[:0], V[:0]),
        (Q[:, :, :0], K, V),
        (Q, K[:, :, :0], V[:, :, :0]),
        (Q[:1], K, V),
        (Q, K[:, :1], V[:, :1]),
        (Q[:1], K[:1], V[:1], floats(2, 1, 1, 5)),
        (Q[:, :, :1], K, V, floats(4, 5)),
    ],
)
def test_sizes_that_the_kernel_refuses_take_the_plain_form(arrays):
    dynamic = (0, 1, 2) if len(arrays) == 3 else (0, 2)
    assert {"If", "Attention"} <= set(fused_ops(attention, *arrays, dynamic=dynamic))
    assert "Attention" not in fused_ops(attention, *arrays, dynamic=())


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("has_mask", [False, True])
def test_the_fused_ops(causal, has_mask):
    mask = floats(4, 5)
    mask[0, 0] = mask[2] = -np.inf

    def model(q, k, v, mask):
        return attend(q, k, v, None, mask if has_mask else None, causal)

    ops = fused_ops(model, Q, K, V, mask, dynamic=())
    assert "Attention" in ops
    assert "MatMul" not in ops


def test_others_stay():
    def with_weights(q, k, v):
        return attention(q, k, v), weights(q, k)

    assert "Attention" not in fused_ops(with_weights, Q, K, V)
    assert "Attention" not in fused_ops(lambda q, k, v: weights(q, k, axis=2) @ v, Q, K, V)
    assert "Attention" not in fused_ops(attention, *(x.astype(np.float64) for x in (Q, K, V)))
    assert "Attention" not in fused_ops(attention, Q, K, V, opset=22)


def test_a_mask_for_each_head_must_be_constant_or_shared():
    mask = floats(1, 3, 4, 5)

    def two_layers(q, k, v, mask):
        return attention(q, k, v, mask), attention(-q, k, v, mask)

    assert "Attention" not in fused_ops(attention, Q, K, V, mask)
    assert "Attention" in fused_ops(lambda q, k, v: attention(q, k, v, mask), Q, K, V)
    assert fused_ops(two_layers, Q, K, V, mask).count("Attention") == 2


def test_fp16_keeps_scores_and_masks_in_float32():
    def model(x, mask):
        q, k, v = (x @ (floats(8, 8) + shift) for shift in (0, 1, 2))
        return attention(q * 60, k * 60, v, mask)

    arrays = Q, np.float32([0, 0, -1e9, 0])
    results = []
    for flags in ({}, {"fp16": True}):
        traced, feeds = trace(model, *arrays, target=target_for(opset=23, **flags))
        traced = run_passes(traced)
        (fused,) = (node for node in traced.nodes if node.op_type == "Attention")
        assert {x.dtype.name for x in fused.operands} == {"float32"}
        results.append(run(session(serialize(traced).whole()), feeds)["out0"])
    np.testing.assert_allclose(*results, atol=0.02)
