"""A run-time check survives ONNX Runtime's fusion of the steps that follow it."""

import numpy as np
import pytest

from paddleops.converter.base.dtypes import BOOL, FLOAT32
from paddleops.converter.export.targets import target_for
from paddleops.converter.graph.builder import Graph
from paddleops.converter.graph.serialization import serialize
from paddleops.converter.graph.traced import Traced
from paddleops.converter.passes.opsets import convert_opset
from paddleops.converter.toolkit.checks import fail_if
from paddleops.converter.toolkit.shapes import reshape, unsqueeze
from support.harness import run, session

STEPS = {
    "reshape": ([6], lambda x: reshape(x, [2, 3])),
    "unsqueeze": ([6], lambda x: unsqueeze(x, 0)),
    "0-D": ([], lambda x: x),
    "from 0-D": ([], lambda x: reshape(x, [1, 1])),
}


@pytest.mark.parametrize("opset", [11, 13, 18, 21])
@pytest.mark.parametrize("name", STEPS)
def test_a_check_before_a_fixed_shape_still_stops_the_run(name, opset):
    shape, step = STEPS[name]
    with Graph(target_for(opset=opset)).building() as graph:
        inputs = {"x": graph.input(FLOAT32, shape), "failed": graph.input(BOOL, [])}
        y = step(fail_if(inputs["x"], inputs["failed"], "the check failed"))
    runner = session(serialize(convert_opset(Traced(graph, inputs, {"y": y}, {}))).whole())
    x = np.ones(shape, FLOAT32)
    assert run(runner, {"x": x, "failed": np.array(False)})["y"].shape == y.static_shape
    with pytest.raises(Exception, match="the check failed"):
        run(runner, {"x": x, "failed": np.array(True)})
