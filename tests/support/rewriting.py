"""The one check of the tests in `passes/optimize/`."""

import numpy as np
import onnx

from paddleops.converter.export.targets import ONNX_RUNTIME, target_for
from paddleops.converter.graph.builder import Graph
from paddleops.converter.graph.serialization import serialize
from paddleops.converter.graph.traced import Traced
from paddleops.converter.passes.pipeline import run_passes
from paddleops.converter.toolkit import op
from support.harness import assert_close, run, session


def trace(function, *arrays, dynamic=(0,), target=ONNX_RUNTIME):
    """The graph of a function of Values, and its feeds."""
    feeds = {f"in{i}": array for i, array in enumerate(arrays)}
    with Graph(target).building() as graph:
        inputs = {
            name: graph.input(x.dtype, [None if i in dynamic else n for i, n in enumerate(x.shape)])
            for name, x in feeds.items()
        }
        results = function(*inputs.values())
    results = results if isinstance(results, tuple) else (results,)
    return Traced(graph, inputs, {f"out{i}": y for i, y in enumerate(results)}, {}), feeds


def rewritten_model(function, *arrays, **options):
    """The rewritten model of a function of Values, once it has given the plain model's results."""
    traced, feeds = trace(function, *arrays, **options)
    plain, model = serialize(traced).whole(), serialize(run_passes(traced)).whole()
    onnx.checker.check_model(model, full_check=True)
    wanted = run(session(plain), feeds)
    for name, got in run(session(model), feeds).items():
        assert_close(got, wanted[name], name)
    return model


def rewritten_ops(function, *arrays, **options):
    model = rewritten_model(function, *arrays, **options)
    return " ".join(node.op_type for node in model.graph.node)


def terms(*shape, seed=0):
    """Constants that are neither neutral nor near 0."""
    return np.random.default_rng(seed).uniform(0.5, 1.5, shape).astype(np.float32)


def upsample(x, scale=2):
    """As Paddle's nearest interpolation is lowered."""
    scales = np.float32([1, 1, scale, scale])
    mode = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    return op.Resize(x, None, scales, mode="nearest", **mode)


def fused_ops(function, *arrays, opset=23, dynamic=(0,), **flags):
    """The op types at a later opset, in branches too, once it has given the default's results."""
    traced, feeds = trace(function, *arrays, dynamic=dynamic)
    wanted = run(session(serialize(traced).whole()), feeds)
    traced, _ = trace(function, *arrays, dynamic=dynamic, target=target_for(opset=opset, **flags))
    traced = run_passes(traced)
    model = serialize(traced).whole()
    onnx.checker.check_model(model, full_check=True)
    for name, got in run(session(model), feeds).items():
        assert_close(got, wanted[name], name)
    return [node.op_type for node in traced.nodes if node.inputs]
