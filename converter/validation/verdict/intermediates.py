"""Get a model's intermediate tensors, by making outputs of them."""

from bisect import bisect_left
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import onnx

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error
from paddleops.converter.validation.model_under_test import Subject


@dataclass(frozen=True)
class Probe:
    tensors: Mapping[str, Array]
    failure: str = ""  # why the model stopped, if it did
    unreached: Collection[str] = ()  # the wanted tensors that it then never computed


def probe(subject: Subject, way: str, feeds: Mapping[str, Any], wanted: Collection[str]) -> Probe:
    """Those of the wanted tensors that the model has. If it fails, those before the failure."""
    model = subject.proto_of(way)
    graph = model.graph
    # ONNX Runtime's optimiser can fail on a dequantised weight that is an output too.
    stored = {tensor.name for tensor in graph.initializer}
    unpacking = [n for n in graph.node if n.op_type == "DequantizeLinear" and n.input[0] in stored]
    levels = {name: subject.levels[name] for name in wanted if name in subject.levels}
    wanted = set(wanted) - {node.output[0] for node in unpacking}
    wanted |= {tensor for tensor, _ in levels.values()}
    wanted |= {output.name for output in graph.output}

    def attempt(node_count: int) -> Probe:
        try:
            runner = subject.runner_of(_expose(model, node_count, wanted), way)
            tensors = subject.results_of(runner, feeds)
        except Error as error:
            return Probe({}, str(error))
        reached = {name: pair for name, pair in levels.items() if pair[0] in tensors}
        numbers = {name: grid.numbers(tensors.pop(x)) for name, (x, grid) in reached.items()}
        return Probe(numbers | tensors)

    whole = attempt(len(graph.node))
    if not whole.failure:
        return whole
    if _runs(subject, way, feeds):
        raise Error(whole.failure)  # only the exposed copy fails, which says nothing of the model
    failing = bisect_left(range(len(graph.node)), True, key=lambda n: bool(attempt(n).failure))
    if failing == 0:
        raise Error(whole.failure)  # it is no node's fault
    unreached = wanted.intersection(n for node in graph.node[failing - 1 :] for n in node.output)
    return Probe(attempt(failing - 1).tensors, whole.failure, unreached)


def _runs(subject: Subject, way: str, feeds: Mapping[str, Any]) -> bool:
    try:
        subject.results(way, feeds)
    except Error:
        return False
    return True


def _expose(model: onnx.ModelProto, node_count: int, wanted: Collection[str]) -> onnx.ModelProto:
    """The model's first nodes. Its inputs are outputs too, so that there always is one."""
    exposed = onnx.ModelProto()
    exposed.CopyFrom(model)
    graph = exposed.graph
    del graph.node[node_count:], graph.output[:]
    names = [name for node in graph.node for name in node.output if name in wanted]
    graph.output.extend([*graph.input, *(onnx.ValueInfoProto(name=name) for name in names)])
    return exposed
