"""Which nodes of a float graph compute on levels, given the layers to quantise."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.graph.op_sets import LAYOUT_OPS
from paddleops.converter.graph.pattern import ANY, one_of, pat
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.int8.layers import is_depthwise, is_pointwise
from paddleops.converter.passes.optimize import affine
from paddleops.converter.passes.optimize.weighted_op import WeightedOp

_CONSTANT = ANY.where(lambda x: x.weight)
_CLAMPS = (pat.Relu(ANY), pat.Clip(ANY, _CONSTANT, _CONSTANT))
_HARD_SWISH = pat.HardSwish(ANY)
# These select elements of their first operand, so they keep its grid.
_SELECTIONS = (
    one_of((*LAYOUT_OPS, "MaxPool", "Slice"), ...),
    pat.Resize(..., mode="nearest"),
)
# ONNX Runtime has an integer kernel for each, between a dequantiser and a quantiser.
_ARITHMETIC = one_of(
    ("Add", "AveragePool", "Concat", "GlobalAveragePool", "LeakyRelu", "Mul", "Sigmoid"), ...
)


def is_selection(node: Node) -> bool:
    return node.output_count == 1 and any(each.match(node) is not None for each in _SELECTIONS)


def uniform_affine(node: Node) -> affine.Affine | None:
    """One positive scale and one shift for all elements, which only change what levels mean."""
    step = next(affine.chains_to(node), None)
    if step is None or any(term.min() != term.max() for term in (step.scale, step.shift)):
        return None
    return step if step.scale.min() > 0 else None


def is_layer(node: Node) -> bool:
    """Whether it has weights, and an integer kernel that can be faster than the float one."""
    layer = WeightedOp.of(node)
    if layer is None or layer.x.dims is None or node.op_type == "ConvTranspose":
        return False
    if not (layer.weight.node.name or layer.weight.node.attributes["value"].steps):
        return False  # a lowering's own table, such as a Fourier basis
    return node.attributes.get("group", 1) == 1 or is_depthwise(node)


def _data_operands(node: Node) -> list[Value]:
    """Those that the node could read as levels. With none, it has no integer form."""
    if step := uniform_affine(node):
        return [step.x]
    if is_selection(node) or is_layer(node) or _HARD_SWISH.match(node) is not None:
        return node.operands[:1]
    if _ARITHMETIC.match(node) is None or any(x.weight for x in node.operands):
        return []
    # Its integer kernel would count the cells past the padding.
    is_miscounted = node.attributes.get("ceil_mode") and node.attributes.get("count_include_pad")
    return [] if is_miscounted else node.operands


@dataclass(frozen=True)
class Plan:
    layers: frozenset[Node]
    nodes: frozenset[Node]  # all that read levels, those layers among them
    results: frozenset[Value]  # the tensors that are quantised as soon as they are computed


class Planner:
    """The main graph's nodes that may be quantised. Those in loops and branches stay float."""

    def __init__(self, traced: Traced) -> None:
        self.readers: dict[Value, list[Node]] = defaultdict(list)
        for node in traced.nodes:
            for x in node.operands if node.op_type != "Shape" else ():
                self.readers[x].append(node)
        self._outputs = set(traced.outputs.values())
        self.result_of = {x.node: x for x in (*self.readers, *self._outputs) if x.index == 0}
        self.operands: dict[Node, list[Value]] = {}
        for node in traced.nodes:
            if node.scope is traced.graph.main and node in self.result_of:
                operands = _data_operands(node)
                if operands and all(x.dtype == FLOAT32 for x in operands):
                    self.operands[node] = operands

    def end_of(self, node: Node) -> Value:
        """The node's result, after any Relu or Clip that a quantiser can stand in for."""
        y = self.result_of[node]
        readers = self.readers[y]
        if len(readers) != 1 or y in self._outputs or is_selection(node) or uniform_affine(node):
            return y
        is_clamp = any(clamp.match(readers[0]) is not None for clamp in _CLAMPS)
        return self.result_of[readers[0]] if is_clamp and readers[0].scope is node.scope else y

    def feeds_only_hard_swish(self, x: Value) -> bool:
        """Then its numbers below -3 do not matter."""
        readers = self.readers[x]
        return len(readers) == 1 and readers[0].op_type == "HardSwish" and x not in self._outputs

    def plan(self, layers: Collection[Node], sizes: Mapping[Value, int]) -> Plan:
        """`sizes` has every tensor that can be quantised."""
        reached = self._reach(layers, sizes)
        nodes: set[Node] = set()
        wanted: set[Value] = set()
        results: set[Value] = set()
        for node in reversed(reached):
            y = self.end_of(node)
            # These have no kernel from levels to floats, or gain by reading levels.
            is_conv = node.op_type == "Conv" and not is_pointwise(node)
            if y in wanted or is_conv or node.op_type == "GlobalAveragePool":
                results.add(y)
            if y in results or node in layers:
                nodes.add(node)
                wanted.update(self.operands[node])
        return Plan(frozenset(layers), frozenset(nodes), frozenset(results))

    def _reach(self, convs: Collection[Node], sizes: Mapping[Value, int]) -> list[Node]:
        """The convolutions, and each node after them whose largest operand can be levels."""
        reached, levels = [], set()
        for node, operands in self.operands.items():
            if node.op_type == "MatMul" or not all(
                x in sizes for x in (*operands, self.end_of(node))
            ):
                continue
            largest = max(sizes[x] for x in operands)
            follows = any(x in levels and sizes[x] == largest for x in operands)
            if node.op_type == "HardSwish":  # it needs its operand on a grid of its own
                (x,) = operands
                follows &= self.feeds_only_hard_swish(x) and not _keeps_grid(x.node)
            if node in convs if node.op_type == "Conv" else follows:
                reached.append(node)
                levels.add(self.end_of(node))
        return reached

    def regions(self, plan: Plan) -> Iterable[list[Node]]:
        """The plan's layers, in groups that no float tensor divides."""
        groups: dict[Value, list[Node]] = {}  # each node's group, under its result
        for node in filter(plan.nodes.__contains__, self.operands):
            group = [node]
            for x in plan.results.intersection(self.operands[node]):
                if groups[x] is not group:
                    group += groups[x]
                    groups |= dict.fromkeys(map(self.end_of, group), group)
            groups[self.end_of(node)] = group
        for group in {id(group): group for group in groups.values()}.values():
            yield sorted(plan.layers.intersection(group), key=lambda node: node.serial)


def _keeps_grid(node: Node) -> bool:
    return is_selection(node) or uniform_affine(node) is not None
