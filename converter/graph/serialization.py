"""Values to ONNX protos. The file is whatever the outputs reach."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from paddleops.converter.base.errors import require
from paddleops.converter.base.names import Namespace
from paddleops.converter.graph.inference import attribute_protos, schema_of, type_proto
from paddleops.converter.graph.traced import Traced, reachable
from paddleops.converter.graph.value import CONSTANT, INPUT, REFUSAL, Node, Scope, Subgraph, Value
from paddleops.converter.program.ir import Weight, dim_name
from paddleops.custom_ops.signatures import DOMAIN, DOMAIN_VERSION

_FIRST_IR_WITH_FUNCTIONS = 8
_IDENTITY_OF_SEQUENCES = 14


@dataclass(frozen=True)
class Model:
    """An ONNX model whose initializers are not yet read."""

    proto: onnx.ModelProto
    weights: Mapping[str, Weight]

    def initializers(self) -> Iterator[onnx.TensorProto]:
        for name, weight in self.weights.items():
            yield numpy_helper.from_array(weight.read(), name)

    def whole(self) -> onnx.ModelProto:
        model = onnx.ModelProto()
        model.CopyFrom(self.proto)
        model.graph.initializer.extend(self.initializers())
        return model


def serialize(traced: Traced) -> Model:
    graph, inputs, outputs = traced.graph, traced.inputs, traced.outputs
    nodes = reachable(outputs.values())
    writer = _Writer(nodes, graph.opset, "", [*inputs, *outputs, *traced.labels])
    writer.name_all(_labelled(traced))
    writer.name_all(inputs)
    protos = writer.nodes_giving(outputs, graph.main)
    weights = {writer.name(node): node.attributes["value"] for node in _constants(nodes)}
    names = dict(traced.dim_names)
    main = helper.make_graph(
        protos,
        "main",
        [_declaration(name, value, names) for name, value in inputs.items()],
        [_declaration(name, value, names) for name, value in outputs.items()],
    )
    used = sorted({node.op_type for node in nodes if node.domain == DOMAIN})
    functions = [_function(name, graph.functions[name], graph.opset) for name in used]
    opsets = [helper.make_opsetid("", graph.opset)]
    ir_version = helper.find_min_ir_version_for(opsets)
    if functions:
        opsets.append(helper.make_opsetid(DOMAIN, DOMAIN_VERSION))
        ir_version = max(ir_version, _FIRST_IR_WITH_FUNCTIONS)
    foreign = {(node.domain, node.opset) for node in nodes if node.domain not in ("", DOMAIN)}
    opsets += [helper.make_opsetid(*each) for each in sorted(foreign)]
    proto = helper.make_model(
        main,
        functions=functions,
        opset_imports=opsets,
        ir_version=ir_version,
        producer_name="paddleops",
    )
    return Model(proto, weights)


def _labelled(traced: Traced) -> dict[str, Value]:
    """The first label of each tensor that has no other name."""
    ends = {*traced.inputs, *traced.outputs}
    named, labelled = set(traced.outputs.values()), {}
    for name, value in traced.labels.items():
        if value is None or value in named or name in ends:
            continue
        if value.node.op_type not in (INPUT, CONSTANT):
            named.add(value)
            labelled[name] = value
    return labelled


def _declaration(name: str, value: Value, dim_names: dict[Value, str]) -> onnx.ValueInfoProto:
    if value.dims is None:
        # ONNX demands a rank here. ONNX Runtime only warns when a result has another.
        element_type = helper.np_dtype_to_tensor_dtype(value.dtype)
        return helper.make_tensor_value_info(name, element_type, [dim_name(name, 0)])
    for axis, dim in enumerate(value.dims):
        if isinstance(dim, Value):
            dim_names.setdefault(dim, dim_name(name, axis))
    return helper.make_value_info(name, type_proto(value, dim_names.get))


def _constants(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if node.op_type == CONSTANT]


def _function(name: str, body: Subgraph, opset: int) -> onnx.FunctionProto:
    nodes = reachable(body.outputs)
    # Some inliners go wrong when a name in a body is also one of the caller's.
    inputs = {f"{name}.in{i}": value for i, value in enumerate(body.inputs)}
    outputs = {f"{name}.out{i}": value for i, value in enumerate(body.outputs)}
    writer = _Writer(nodes, opset, f"{name}.", [*inputs, *outputs])
    writer.name_all(inputs)
    protos = writer.nodes_giving(outputs, body.scope)
    constants = [
        helper.make_node(
            CONSTANT,
            [],
            [writer.name(node)],
            value=numpy_helper.from_array(node.attributes["value"].read()),
        )
        for node in _constants(nodes)
    ]
    opsets = [helper.make_opsetid("", opset)]
    return helper.make_function(
        DOMAIN, name, list(inputs), list(outputs), constants + protos, opsets
    )


class _Writer:
    def __init__(self, nodes: Sequence[Node], opset: int, prefix: str, taken: list[str]) -> None:
        self._opset = opset
        self._prefix = prefix
        self._value_names = Namespace(taken)
        self._node_names = Namespace()
        self._names: dict[tuple[Node, int], str] = {}
        self._nodes: dict[Scope, list[Node]] = defaultdict(list)
        for node in nodes:
            require(node.op_type != REFUSAL, node.attributes.get("reason", ""))
            if node.op_type not in (INPUT, CONSTANT):
                self._nodes[node.scope].append(node)

    def name(self, node: Node, index: int = 0) -> str:
        if (node, index) not in self._names:
            stem = node.name if node.op_type == CONSTANT and node.name else node.op_type
            self._names[node, index] = self._value_names.fresh(self._prefix + stem)
        return self._names[node, index]

    def name_all(self, values: Mapping[str, Value]) -> None:
        self._names.update({(value.node, value.index): name for name, value in values.items()})

    def nodes_giving(self, outputs: Mapping[str, Value], scope: Scope) -> list[onnx.NodeProto]:
        """A scope's nodes. An output that none of them can name gets an Identity."""
        for name, value in outputs.items():
            if value.node.scope is scope and value.node.op_type not in (INPUT, CONSTANT):
                self._names.setdefault((value.node, value.index), name)
        protos = [self._node(node) for node in self._nodes[scope]]
        for name, value in outputs.items():
            if (given := self.name(value.node, value.index)) != name:
                protos += self._copy(value, given, name)
        return protos

    def _copy(self, value: Value, source: str, target: str) -> list[onnx.NodeProto]:
        if not value.is_sequence or self._opset >= _IDENTITY_OF_SEQUENCES:
            return [helper.make_node("Identity", [source], [target])]
        spare, longer = (self._value_names.fresh(f"{target}.{n}") for n in ("spare", "longer"))
        empty = numpy_helper.from_array(np.zeros(0, value.dtype))
        return [
            helper.make_node(CONSTANT, [], [spare], value=empty),
            helper.make_node("SequenceInsert", [source, spare], [longer]),
            helper.make_node("SequenceErase", [longer], [target]),
        ]

    def _node(self, node: Node) -> onnx.NodeProto:
        attributes: dict[str, Any] = {
            key: self._subgraph(key, value) if isinstance(value, Subgraph) else value
            for key, value in node.attributes.items()
        }
        proto = onnx.NodeProto(
            op_type=node.op_type,
            name=self._node_names.fresh(node.name or self._prefix + node.op_type),
            input=["" if x is None else self.name(x.node, x.index) for x in node.inputs],
            output=[self.name(node, index) for index in range(node.output_count)],
        )
        if node.domain:
            proto.domain = node.domain
            proto.attribute.extend(
                x if isinstance(x, onnx.AttributeProto) else helper.make_attribute(key, x)
                for key, x in attributes.items()
            )
        else:
            proto.attribute.extend(
                attribute_protos(schema_of(node.op_type, self._opset), attributes)
            )
        return proto

    def _subgraph(self, name: str, subgraph: Subgraph) -> onnx.GraphProto:
        inputs = {self.name(value.node): value for value in subgraph.inputs}
        outputs = {self._value_names.fresh(f"{self._prefix}result"): v for v in subgraph.outputs}

        def declared(values: Mapping[str, Value]) -> list[onnx.ValueInfoProto]:
            return [
                helper.make_value_info(n, type_proto(v, lambda _: None)) for n, v in values.items()
            ]

        nodes = self.nodes_giving(outputs, subgraph.scope)
        return helper.make_graph(nodes, name, declared(inputs), declared(outputs))
