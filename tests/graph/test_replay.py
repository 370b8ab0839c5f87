"""Copying a finished graph through a rule."""

import numpy as np
import pytest

import paddleops
from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.base.errors import require
from paddleops.converter.export.targets import ONNX_RUNTIME
from paddleops.converter.graph.builder import Graph
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.serialization import serialize
from paddleops.converter.graph.traced import Traced
from paddleops.converter.program.ir import Origin
from paddleops.converter.toolkit import loop, op
from support.harness import run, session


@pytest.fixture
def traced():
    with Graph(ONNX_RUNTIME, origin=Origin("op 3", "abs")).building() as graph:
        x = graph.input(FLOAT32, [None, 2])
        magnitude = op.Abs(x)
        (y,) = loop(lambda step, total: [total + op.Abs(x + x)], [magnitude], trips=x.shape[0])
    return Traced(graph, {"x": x}, {"y": y, "magnitude": magnitude}, {x.shape[0]: "batch"})


def test_a_rule_reaches_subgraphs_and_names_are_kept(traced):
    def negated(step):
        return [-step.node.inputs[0]] if step.node.op_type == "Abs" else None

    model = serialize(replay(traced, negated)).whole()
    results = run(session(model), {"x": np.ones((3, 2), np.float32)})
    np.testing.assert_array_equal(results["y"], np.full((3, 2), -7))
    assert "Abs" not in {node.op_type for node in model.graph.node}
    for value in [*model.graph.input, *model.graph.output]:
        assert [d.dim_param or d.dim_value for d in value.type.tensor_type.shape.dim] == [
            "batch",
            2,
        ]


def test_a_rule_is_told_how_often_a_tensor_is_read(traced):
    counts = []

    def count(step):
        if step.node.op_type == "Loop":
            counts.append(step.readers[step.node.inputs[2]])

    replay(traced, count)
    assert counts == [2]


def test_a_rules_refusal_names_the_paddle_op(traced):
    with pytest.raises(paddleops.Error, match=r"op 3.*abs.*: no loops"):
        replay(traced, lambda step: require(step.node.op_type != "Loop", "no loops"))
