"""From a Program to an ONNX model."""

import json
from collections.abc import Iterable
from dataclasses import replace

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.base.errors import Error, located
from paddleops.converter.base.limits import Budget
from paddleops.converter.base.metadata_keys import LOD_LEVELS, PLAIN_QDQ
from paddleops.converter.export.dynamic_rank import hint_free_ranks
from paddleops.converter.export.exact_forms import hint_exact_forms
from paddleops.converter.export.pooled_embeddings import lower_pooled_embeddings
from paddleops.converter.export.targets import ONNX_RUNTIME
from paddleops.converter.graph.builder import Graph
from paddleops.converter.graph.serialization import Model, serialize
from paddleops.converter.graph.target import OPSET, Target
from paddleops.converter.graph.traced import Traced, reachable
from paddleops.converter.ops import Lowering
from paddleops.converter.passes.pipeline import run_passes
from paddleops.converter.program.ir import Feed, Program, Var, lod_name, walk
from paddleops.converter.program.tensor_names import labels_of
from paddleops.converter.support import require_support
from paddleops.converter.toolkit import Value
from paddleops.converter.toolkit.checks import check_offsets


class OpsetTooLow(Error):
    def __init__(self, message: str, lowest: int) -> None:
        super().__init__(message)
        self.lowest = lowest


def build(program: Program, target: Target = ONNX_RUNTIME) -> Model:
    require_support(program, Lowering.registry)
    try:
        return _build(program, target)
    except Error as error:
        if target.opset >= OPSET:
            raise
        _build(program, replace(target, opset=OPSET))  # if this fails, the opset was not the cause
        higher = range(target.opset + 1, OPSET)
        lowest = next((n for n in higher if _builds(program, replace(target, opset=n))), OPSET)
        advice = f"The lowest opset that works for this model is {lowest}: use --opset {lowest}."
        raise OpsetTooLow(f"{error}\n{advice}", lowest) from error


def _builds(program: Program, target: Target) -> bool:
    try:
        _build(program, target)
    except Error:
        return False
    return True


def _build(program: Program, target: Target) -> Model:
    traced = run_passes(lower(program, target))
    model = serialize(traced)
    with located(program.source):
        traced.graph.budget.check_constants(sum(weight.nbytes for weight in model.weights.values()))
    if levels := {feed.name: feed.lod_level for feed in program.feeds if feed.lod_level}:
        model.proto.metadata_props.add(key=LOD_LEVELS, value=json.dumps(levels))
    if target.plain_qdq and any(node.op_type == "DequantizeLinear" for node in traced.nodes):
        model.proto.metadata_props.add(key=PLAIN_QDQ, value="true")
    return model


def lower(program: Program, target: Target) -> Traced:
    """The program's graph, before any pass."""
    weight_bytes = sum(weight.nbytes for weight in program.weights.values())
    budget = Budget.of(sum(1 for _ in walk(program.ops)), weight_bytes)
    with Graph(target, budget=budget).building() as graph:
        inputs = Inputs(graph, program)
        hinted = hint_exact_forms(hint_free_ranks(program))
        pooled, rest = lower_pooled_embeddings(hinted, inputs.values, inputs.offsets)
        lowering = Lowering(inputs.values(rest.feeds) | pooled)
        lowering.run(rest.ops)
        outputs = lowering.outputs(program)
    needed = set(reachable(outputs.values()))
    offsets = {name: value for name, value in inputs.offsets.items() if value.node in needed}
    labels = {name: _tensor(lowering.values.get(var)) for var, name in labels_of(program).items()}
    return Traced(graph, inputs.tensors | offsets, outputs, inputs.dim_names, labels)


def _tensor(value: object) -> Value | None:
    """A label promises a tensor that ONNX Runtime can hand to NumPy."""
    if isinstance(value, Value) and not value.is_sequence and value.dtype.name != "bfloat16":
        return value
    return None


class Inputs:
    """A program's feeds and weights, as Values of a graph."""

    def __init__(self, graph: Graph, program: Program) -> None:
        self._weights = {Var(name): graph.weight(w, name) for name, w in program.weights.items()}
        self.tensors: dict[str, Value] = {}
        self.offsets: dict[str, Value] = {}
        self.dim_names: dict[Value, str] = {}
        for feed in program.feeds:
            sizes = [dim if isinstance(dim, int) else None for dim in feed.shape]
            x = self.tensors[feed.name] = graph.input(feed.dtype, sizes)
            for dim, name in zip(x.shape, feed.shape, strict=True):
                if isinstance(dim, Value):
                    self.dim_names[dim] = str(name)
            self.offsets |= {name: graph.input(INT64, [None]) for name in _lod_names(feed)}

    def values(self, feeds: Iterable[Feed]) -> dict[Var, Value]:
        """The weights, and the feeds with offsets that are checked once, here."""
        return self._weights | {feed.var: self._with_lod(feed) for feed in feeds}

    def _with_lod(self, feed: Feed) -> Value:
        x = self.tensors[feed.name]
        lod: list[Value] = []
        for name in reversed(_lod_names(feed)):
            total = lod[0].shape[0] - 1 if lod else x.shape[0]
            lod.insert(0, check_offsets(self.offsets[name], total, name))
        return x.with_lod(lod)


def _lod_names(feed: Feed) -> list[str]:
    return [lod_name(feed.name, level) for level in range(feed.lod_level)]
