import pytest

from paddleops.converter.toolkit import op
from support.harness import floats
from support.rewriting import rewritten_model


@pytest.mark.parametrize("size", range(15, 21))
def test_only_the_input_is_measured(size):
    def model(x):
        window = {"kernel_shape": [3, 2], "dilations": [2, 1], "pads": [1, 0, 0, 2]}
        for strides in ([2, 1], [3, 2]):
            x = op.Conv(x, floats(2, 2, 3, 2) / 4, strides=strides, **window) * 2
        return x, *x.shape[2:]

    nodes = rewritten_model(model, floats(1, 2, size, size), dynamic=(2, 3)).graph.node
    assert {node.input[0] for node in nodes if node.op_type == "Shape"} == {"in0"}
    assert "Mul" not in {node.op_type for node in nodes}
