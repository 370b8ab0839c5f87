import numpy as np
import pytest

from paddleops.converter.ops.nn.rotary import rotary_embedding
from paddleops.converter.toolkit import constant, op, slice_axis, split_axis, unsqueeze
from support.harness import floats
from support.rewriting import fused_ops

X, ANGLES = floats(2, 3, 3, 8), floats(10, 4) * 3
HALVES, NEIGHBOURS = np.tile(ANGLES, 2), ANGLES.repeat(2, 1)
POSITIONS = np.array([[0, 1, 2], [7, 3, 9]])


def llama(angles=HALVES, heads_axis=2, split=False):
    def model(x, positions):
        rows = (op.Gather(table(angles), positions, axis=0) for table in (np.cos, np.sin))
        cos, sin = (unsqueeze(table, heads_axis) for table in rows)
        halves = [slice_axis(x, 0, 4, 3), slice_axis(x, 4, 8, 3)]
        first, second = split_axis(x, [4, 4], 3) if split else halves
        return x * cos + op.Concat(second * -1, first, axis=-1) * sin

    return model


@pytest.mark.parametrize("heads_axis", [1, 2])
@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize(
    "arrays", [(X, POSITIONS), (X, POSITIONS[:1]), (X[:1], POSITIONS), (X[:0], POSITIONS[:0])]
)
def test_halves_are_rotated_by_one_node(heads_axis, split, arrays):
    assert "RotaryEmbedding" in fused_ops(llama(heads_axis=heads_axis, split=split), *arrays)


def test_a_table_that_is_doubled_as_the_model_runs():
    def model(x, angles):
        doubled = op.Concat(angles, angles, axis=-1)
        turned = op.Concat(-slice_axis(x, 4, 8, 3), slice_axis(x, 0, 4, 3), axis=3)
        return x * op.Cos(doubled) + turned * op.Sin(doubled)

    assert "RotaryEmbedding" in fused_ops(model, X, ANGLES[:3], dynamic=())


def test_a_pair_with_two_angles_stays():
    assert "RotaryEmbedding" not in fused_ops(llama(NEIGHBOURS), X, POSITIONS)


@pytest.mark.parametrize("neighbours", [False, True])
@pytest.mark.parametrize("angles", [HALVES, NEIGHBOURS])
def test_the_fused_op_with_tables(neighbours, angles):
    def model(x, positions):
        tables = constant(np.sin(angles)), constant(np.cos(angles))
        style = {"use_neox_rotary_style": neighbours}
        return rotary_embedding(x, None, None, *tables, positions, **style)[0]

    is_fused = "RotaryEmbedding" in fused_ops(model, X, POSITIONS)
    assert is_fused == (neighbours == (angles is NEIGHBOURS))


def test_the_fused_op_without_tables():
    def model(x):
        return rotary_embedding(x, *[None] * 5)[0]

    assert "RotaryEmbedding" in fused_ops(model, X, dynamic=(0, 1))
