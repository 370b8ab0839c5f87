"""What quantising saves, in the time of one float multiply-add.

It is estimated and not timed, so that a conversion gives the same file on any machine. The figures
are ONNX Runtime's on AVX2, where integers gain least.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from paddleops.converter.graph.value import Dim, Node, Value
from paddleops.converter.passes.int8.layers import is_depthwise
from paddleops.converter.passes.int8.plan import Plan, Planner

_SAVED_PER_PRODUCT = 0.5
# For each element of a result: scaling it; and a depthwise kernel, with and without whole vectors.
_SCALING, _DEPTHWISE, _RAGGED_DEPTHWISE, _VECTOR = 4, 5, 30, 16
# For each element that goes between floats and levels. A feature map changes its layout too.
_ROW_CONVERSION, _MAP_CONVERSION = 15, 30
_NODE = 50_000
# So many first layers of a region may stay float. They have the largest maps, and few channels.
_LONGEST_PREFIX = 8
# The nodes whose time goes into multiply-adds, and the sizes of an operand that a result sums over.
SUMS: dict[str, Callable[..., Sequence[Dim]]] = {
    "Conv": lambda x, weight, *_: weight.shape[1:],
    "ConvTranspose": lambda x, weight, *_: weight.shape[:1],
    "GRU": lambda x, weight, recurrent, *_: [3, weight.shape[2] + recurrent.shape[2]],
    "LSTM": lambda x, weight, recurrent, *_: [4, weight.shape[2] + recurrent.shape[2]],
    "MatMul": lambda x, *_: (x.dims or ())[-1:],
}


class Costs:
    def __init__(self, planner: Planner, sizes: Mapping[Value, int]) -> None:
        self._planner, self._sizes = planner, sizes

    def plan(self, layers: Collection[Node]) -> Plan:
        return self._planner.plan(layers, self._sizes)

    def work(self, node: Node) -> float:
        """A sum of unknown length is taken for a short one."""
        terms = [n if isinstance(n, int) else 1 for n in SUMS[node.op_type](*node.operands)]
        groups = node.attributes.get("group", 1) if node.op_type == "ConvTranspose" else 1
        return self._sizes.get(self._planner.end_of(node), 0) * math.prod(terms) / groups

    def nested_work(self, nodes: Iterable[Node], layers: Iterable[Node]) -> float:
        """Nodes in loops and branches are not measured. Take them to see the rows of the layers."""
        rows = [
            self.work(node) / math.prod(node.operands[1].static_shape or ())
            for node in layers
            if node.op_type == "MatMul"
        ]
        weights = {
            x.weight for node in nodes if node.op_type in (*SUMS, "Gemm") for x in node.operands
        }
        return max(rows, default=0) * sum(weight.size for weight in weights if weight)

    def layer_saving(self, node: Node) -> float:
        """With its conversions for a MatMul, which always has them, and without for a Conv."""
        read, written = self._sizes[node.operands[0]], self._sizes[self._planner.end_of(node)]
        if node.op_type == "MatMul":
            return _SAVED_PER_PRODUCT * self.work(node) - _ROW_CONVERSION * (read + written)
        if is_depthwise(node):
            is_ragged = node.attributes["group"] % _VECTOR
            return -written * (_RAGGED_DEPTHWISE if is_ragged else _DEPTHWISE)
        return _SAVED_PER_PRODUCT * self.work(node) - _SCALING * written

    def saving(self, layers: Collection[Node]) -> float:
        planner, plan = self._planner, self.plan(layers)
        read = {x for node in plan.nodes for x in planner.operands[node]}
        ends = set(map(planner.end_of, plan.nodes))
        converted = (read - plan.results) | {
            x for x in ends if self._is_read_as_float(x, plan.nodes)
        }
        conversions = sum(_MAP_CONVERSION * self._sizes[x] + _NODE for x in converted)
        return sum(map(self.layer_saving, layers)) - conversions

    def _is_read_as_float(self, x: Value, integer: Collection[Node]) -> bool:
        readers = self._planner.readers[x]
        return not readers or any(node not in integer for node in readers)

    def worthwhile(self, layers: Collection[Node]) -> list[Node]:
        """Those that are faster in integers, once the conversions around them are paid for."""
        kept = [node for node in layers if node.op_type == "MatMul" and self.layer_saving(node) > 0]
        for region in self._planner.regions(self.plan(layers)):
            tails = [region[start:] for start in range(min(len(region), _LONGEST_PREFIX + 1))]
            kept += max([[], *tails], key=self.saving)
        return sorted(kept, key=lambda node: node.serial)
