"""RotaryEmbedding: `x * cos + partners * sin`, where a head's elements are rotated in pairs.

Models have tables as wide as a head, and ONNX's have one number for a pair. So the rules apply only
where the graph shows that both elements of a pair turn by the same angle.
"""

import math
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, Array
from paddleops.converter.graph.emit import as_dim, op
from paddleops.converter.graph.pattern import near, pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.shapes import broadcast_size, broadcast_to, reshape, squeeze

_X = var.x.where(
    lambda x: x.dtype == FLOAT32 and x.dims and x.rank == 4 and isinstance(x.shape[3], int)
)
_NEGATIONS = (pat.Neg(var.x), var.x * near(-1))
# These keep the rows of their first operand whole, if they keep its last size.
_KEEP_ROWS = ("Expand", "Gather", "Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze")
_ELEMENTWISE = "Abs Add And Cast Cos Div Greater IsNaN Mul Neg Not Pow Sin Sub Where".split()
_LONGEST_TRAIL = 32


@dataclass(frozen=True)
class _Pairs:
    width: int
    is_interleaved: bool  # neighbours are paired, and not the two halves
    _signs: dict[Value, int] = field(default_factory=dict)

    @property
    def places(self) -> Array:
        """The first element of each pair, and below it the second."""
        places = np.arange(self.width)
        return places.reshape(-1, 2).T if self.is_interleaved else places.reshape(2, -1)

    def sign_in(self, table: Value, depth: int = 0) -> int:
        """1 if the two elements of each pair are equal, -1 if they are opposite, or else 0."""
        if table not in self._signs:
            is_known = table.dims is not None and depth < _LONGEST_TRAIL and not table.node.domain
            self._signs[table] = self._find_sign(table, depth + 1) if is_known else 0
        return self._signs[table]

    def _find_sign(self, table: Value, depth: int) -> int:
        if table.shape[-1:] != (self.width,):
            return int(table.shape[-1:] in ((), (1,)))
        if (numbers := table.constant) is not None:
            first, second = (numbers[..., places].astype(FLOAT64) for places in self.places)
            return 1 if (first == second).all() else -1 if (first == -second).all() else 0
        node = table.node
        if node.op_type == "Concat":
            is_doubled = node.operands == node.operands[:1] * 2 and not self.is_interleaved
            return int(is_doubled and node.attributes["axis"] in (-1, table.rank - 1))
        if node.op_type in _ELEMENTWISE:
            signs = [self.sign_in(x, depth) for x in node.operands]
            return math.prod(signs) if node.op_type == "Mul" else int(set(signs) == {1})
        return self.sign_in(node.operands[0], depth) if _keeps_rows(table) else 0


def _keeps_rows(y: Value) -> bool:
    node = y.node
    if node.op_type not in _KEEP_ROWS:
        return False
    x = node.operands[0]
    if not x.dims or x.shape[-1] != y.shape[-1]:
        return False
    match node.op_type:
        case "Gather":
            return bool(node.attributes.get("axis", 0) % x.rank != x.rank - 1)
        case "Transpose":
            return bool(node.attributes.get("perm", [0])[-1] == x.rank - 1)
        case "Slice":
            axes = node.operands[3].constant if len(node.operands) > 3 else None
            return axes is not None and x.rank - 1 not in axes % x.rank
    return True


def _is_half(part: Value, x: Value, which: int) -> bool:
    node, width = part.node, x.shape[3]
    if node.inputs[:1] != (x,) or part.dims is None or part.shape[-1] * 2 != width:
        return False
    if node.op_type == "Split":
        return node.output_count == 2 and part.index == which
    if node.op_type != "Slice" or not all(term.weight for term in node.operands[1:]):
        return False
    starts, _, *axes_and_steps = (np.asarray(term.constant).tolist() for term in node.operands[1:])
    is_forwards = axes_and_steps in ([[3]], [[-1]], [[3], [1]], [[-1], [1]])
    return is_forwards and starts[0] in (which * width // 2, which * width // 2 - width)


def _of_halves(x: Value, negated: Value, first: Value, axis: int) -> bool:
    seconds = [found["x"] for each in _NEGATIONS if (found := each.match(negated.node))]
    is_second = any(_is_half(second, x, 1) for second in seconds)
    return axis in (-1, 3) and is_second and _is_half(first, x, 0)


_TURNED = pat.Concat(var.negated, var.first, axis=var.axis)


@rewrites(_X * var.cos + _TURNED * var.sin, when=_of_halves)
def rotate_halves(x: Value, cos: Value, sin: Value) -> Value | None:
    return _rotate(x, cos, sin, _Pairs(as_dim(x.shape[3]), is_interleaved=False), 1)


@rewrites(_X * var.cos + pat.Gather(_X, var.partners.where(lambda x: x.weight), axis=3) * var.sin)
def rotate_with_partners(x: Value, partners: Value, cos: Value, sin: Value) -> Value | None:
    """As Paddle's fused op is lowered: the sines carry the signs."""
    width, order = as_dim(x.shape[3]), np.asarray(partners.constant)
    if width % 2 or order.shape != (width,):
        return None
    for pairs in (_Pairs(width, True), _Pairs(width, False)):
        if (order[pairs.places] == pairs.places[::-1]).all():
            return _rotate(x, cos, sin, pairs, -1)
    return None


def _rotate(x: Value, cos: Value, sin: Value, pairs: _Pairs, sine_sign: int) -> Value | None:
    if not pairs.width or (pairs.sign_in(cos), pairs.sign_in(sin)) != (1, sine_sign):
        return None
    if any(table.rank > 4 or table.shape[-1:] != (pairs.width,) for table in (cos, sin)):
        return None
    shapes = [[*[1] * (4 - table.rank), *table.shape] for table in (cos, sin)]
    shared = [axis for axis in (1, 2) if shapes[0][axis] == shapes[1][axis] == 1]
    heads_axis = next((axis for axis in shared if isinstance(x.shape[axis], int)), None)
    if heads_axis is None or x.shape[heads_axis] == 0:
        return None
    # ONNX's operator broadcasts nothing.
    sizes = [reduce(broadcast_size, each) for each in zip(x.shape, *shapes, strict=True)]
    x = broadcast_to(x, sizes)
    batch, steps, heads = sizes[0], sizes[3 - heads_axis], sizes[heads_axis]

    def halve(table: Value, shape: list[Dim]) -> Value:
        seconds = op.Gather(squeeze(reshape(table, shape), heads_axis), pairs.places[1], axis=2)
        return broadcast_to(seconds, [batch, steps, pairs.width // 2])

    tables = map(halve, (cos, sin), shapes)
    interleaved = int(pairs.is_interleaved)
    if heads_axis == 1:
        return op.RotaryEmbedding(x, *tables, interleaved=interleaved)
    rows = reshape(x, [batch, steps, heads * pairs.width])
    y = op.RotaryEmbedding(rows, *tables, interleaved=interleaved, num_heads=heads)
    return reshape(y, sizes)
