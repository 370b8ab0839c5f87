"""Run a graph that is part way through its passes, and read any of its tensors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import dropwhile

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import located, require
from paddleops.converter.base.metadata_keys import RESERVED_PREFIX
from paddleops.converter.calibration.data import Run
from paddleops.converter.graph.serialization import Model, serialize
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.int8 import QUANTIZE
from paddleops.converter.passes.pipeline import run_pass
from paddleops.converter.runtime.runner import Runner
from paddleops.custom_ops.plugin_ops import Functions

_MOST_BYTES = 2**31 - 2**24  # of a model in memory


def giving(traced: Traced, tensors: Iterable[Value]) -> Traced:
    """The graph with these tensors as its outputs."""
    outputs = {f"{RESERVED_PREFIX}probe{number}": x for number, x in enumerate(tensors)}
    return replace(traced, outputs=outputs, labels={})


def finish(traced: Traced) -> Model:
    passes = traced.graph.target.passes
    for name in list(dropwhile(QUANTIZE.__ne__, passes))[1:]:
        traced = run_pass(traced, passes[name])
    return serialize(traced)


def runner_of(traced: Traced, python_ops: Functions) -> Callable[[Run], Sequence[Array]]:
    model = finish(traced)
    size = sum(weight.nbytes for weight in model.weights.values())
    require(size < _MOST_BYTES, "--int8 cannot measure a model with more than 2 GB of weights")
    with located("--int8 must run the model"):
        runner = Runner(model.whole(), python_ops=python_ops)

    def results(run: Run) -> Sequence[Array]:
        feeds = {name: x for name, x in run.read().items() if name in runner.input_names}
        with located(run.place):
            return list(runner.run(feeds).values())

    return results
