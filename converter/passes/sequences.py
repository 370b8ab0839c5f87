"""Replace ONNX's sequences with plain tensors, for runtimes that have none or only some forms.

A sequence becomes its elements' numbers in one vector, with their offsets and shapes. Changing it
copies the vector, so filling one takes quadratic time.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import count
from typing import NamedTuple

import onnx

from paddleops.converter.base.dtypes import INT64, DType
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import constant, op
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Results, Step
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import Dim, Node, Subgraph, Value
from paddleops.converter.toolkit.ragged.segments import Segments
from paddleops.converter.toolkit.shapes import (
    arange,
    broadcast_to,
    cast,
    move_axis,
    product,
    reshape,
    slice_axis,
    unsqueeze,
)

_WIDTH = 16  # of a row of shapes. Paddle's own limit is a rank of 9.
_NO_RANK = "the rank of its array's elements is known only at run time"


class _Packed(NamedTuple):
    """Each tensor begins with a spare entry, so that no Loop has to carry an empty one."""

    numbers: Value
    offsets: Value
    shapes: Value  # a row for each element

    @classmethod
    def empty(cls, dtype: DType) -> "_Packed":
        return cls(constant([0], dtype), constant([1]), constant([[1] * _WIDTH]))

    @property
    def length(self) -> Dim:
        return self.offsets.shape[0] - 1

    def place(self, position: Dim) -> Value:
        """A position that may count from the end."""
        position = reshape(cast(position, INT64), [])
        return op.Where(position < 0, position + self.length, position)

    def appended(self, x: Value, row: Value | None = None) -> "_Packed":
        """`row` is the shape of an x that is flat."""
        row = _padded_shape(x) if row is None else row
        numbers = op.Concat(self.numbers, op.Reshape(x, [-1]), axis=0)
        return _Packed(
            numbers,
            op.Concat(self.offsets, numbers.shape, axis=0),
            op.Concat(self.shapes, unsqueeze(row, 0), axis=0),
        )

    def spliced(self, start: Dim, end: Dim, *elements: Value) -> "_Packed":
        """With the elements in place of those from start to end."""
        first, last = op.Gather(self.offsets, start), op.Gather(self.offsets, end)
        head = _Packed(*map(slice_axis, self, [0] * 3, [first, start + 1, start + 1]))
        head = reduce(_Packed.appended, elements, head)
        tail = [
            _tail(self.numbers, last),
            _tail(self.offsets, end + 1) + (head.numbers.shape[0] - last),
            _tail(self.shapes, end + 1),
        ]
        return _Packed(*(op.Concat(*pair, axis=0) for pair in zip(head, tail, strict=True)))

    def shape_at(self, place: Dim, known: Sequence[Dim | None]) -> list[Dim]:
        row = op.Gather(self.shapes, place + 1)
        return [d if isinstance(d, int) else op.Gather(row, i) for i, d in enumerate(known)]


def _tail(x: Value, start: Dim) -> Value:
    return slice_axis(x, start, x.shape[0])


def _padded_shape(x: Value) -> Value:
    """The sizes, some ones, and the rank."""
    return constant([*x.shape, *[1] * (_WIDTH - 1 - x.rank), x.rank])


def pack_sequences(traced: Traced) -> Traced:
    has_sequences = any(x.is_sequence for node in traced.nodes for x in node.operands)
    return replay(traced, _Packer().visit) if has_sequences else traced


class _Packer:
    """Nodes that give sequences are left in place, and drop out since nothing reads them."""

    def __init__(self) -> None:
        self._packed: dict[tuple[Node, int], _Packed] = {}
        # An element whose rank has yet to be checked stays flat until a Reshape. This is its row.
        self._flat_shapes: dict[Value, Value] = {}

    def visit(self, step: Step) -> Results | None:
        node = step.node
        if node.op_type in ("Loop", "If"):
            return self._control_flow(step)
        if node.op_type == "SequenceLength":
            return [constant(self._of(node.operands[0]).length)]
        if node.op_type in ("SequenceAt", "ConcatFromSequence"):
            return [self._read(step)]
        if node.op_type == "Shape" and (row := self._flat_shapes.get(node.operands[0])) is not None:
            return [slice_axis(row, 0, op.Gather(row, -1))]
        if not self._flat_shapes.keys().isdisjoint(node.operands):
            is_append = node.op_type == "SequenceInsert" and len(node.operands) == 2
            require(is_append or node.op_type == "Reshape", _NO_RANK)
        if any(result and result.is_sequence for result in step.results):
            self._packed[node, 0] = self._made_by(node)
        return None

    def _read(self, step: Step) -> Value:
        node, (result,) = step.node, step.results
        packed, dims = self._of(node.operands[0]), result and result.dims
        if node.op_type == "ConcatFromSequence":
            require(dims, _NO_RANK)
            return _joined(node, packed, list(dims or ()))
        place = packed.place(node.operands[1])
        start, end = op.Gather(packed.offsets, place), op.Gather(packed.offsets, place + 1)
        flat = slice_axis(packed.numbers, start, end)
        if dims is not None:
            return reshape(flat, packed.shape_at(place, dims))
        self._flat_shapes[flat] = op.Gather(packed.shapes, place + 1)
        return flat

    def _made_by(self, node: Node) -> _Packed:
        if node.op_type == "SequenceEmpty":
            return _Packed.empty(onnx.helper.tensor_dtype_to_np_dtype(node.attributes["dtype"]))
        first, *others = node.operands
        if node.op_type == "SequenceConstruct":
            return reduce(_Packed.appended, node.operands, _Packed.empty(first.dtype))
        if node.op_type == "SplitToSequence":
            return _split(first, *others)
        packed = self._of(first)
        if node.op_type == "SequenceInsert":
            if len(others) == 1:
                return packed.appended(others[0], self._flat_shapes.get(others[0]))
            place = packed.place(others[1])
            return packed.spliced(place, place, others[0])
        assert node.op_type == "SequenceErase", node.op_type
        place = packed.place(others[0] if others else -1)
        return packed.spliced(place, place + 1)

    def _of(self, sequence: Value) -> _Packed:
        key = sequence.node, sequence.index
        if key not in self._packed:  # it is an input of a Loop's body
            graph = current()
            with graph.inside(sequence.node.scope):
                parts = [graph.input(*kind) for kind in _part_types(sequence.dtype)]
            self._packed[key] = _Packed(*parts)
        return self._packed[key]

    def _unpacked(self, values: Iterable[Value]) -> Iterator[Value]:
        for x in values:
            yield from self._of(x) if x.is_sequence else [x]

    def _control_flow(self, step: Step) -> Results | None:
        node, graph = step.node, current()
        bodies: dict[str, Subgraph] = dict(node.attributes)
        skipped = int(node.op_type == "Loop")  # its body first gives the condition
        outputs = next(iter(bodies.values())).outputs[skipped:]
        if not any(x.is_sequence for x in outputs):
            return None
        for name, body in bodies.items():
            ends = (tuple(self._unpacked(values)) for values in (body.inputs, body.outputs))
            bodies[name] = Subgraph(body.scope, *ends)
        inputs = [*node.inputs[:2], *self._unpacked(x for x in node.inputs[2:] if x is not None)]
        total = len(list(self._unpacked(outputs)))
        new, indices = graph.node(node.op_type, inputs, bodies, output_count=total), count()
        results = []
        for index, x in enumerate(outputs):
            if x.is_sequence:
                parts = [graph.value(new, next(indices), *kind) for kind in _part_types(x.dtype)]
                self._packed[node, index] = _Packed(*parts)
                results.append(Value(node, index, x.dtype, None, is_sequence=True))
            else:
                results.append(Value(new, next(indices), x.dtype, None))
        return results


def _part_types(dtype: DType) -> list[tuple[DType, list[Dim | None]]]:
    return [(dtype, [None]), (INT64, [None]), (INT64, [None, _WIDTH])]


def _split(x: Value, sizes: Value) -> _Packed:
    """Into runs of rows."""
    offsets = Segments.from_lengths(sizes).offsets * product(x.shape[1:]) + 1
    rest = broadcast_to(_tail(_padded_shape(x), 1), [sizes.shape[0], _WIDTH - 1])
    spare = _Packed.empty(x.dtype)
    return _Packed(
        op.Concat(spare.numbers, op.Reshape(x, [-1]), axis=0),
        offsets,
        op.Concat(spare.shapes, op.Concat(unsqueeze(sizes, 1), rest, axis=1), axis=0),
    )


def _joined(node: Node, packed: _Packed, known: list[Dim | None]) -> Value:
    axis = node.attributes["axis"] % len(known)
    numbers = _tail(packed.numbers, 1)
    if node.attributes.get("new_axis"):
        shape = packed.shape_at(0, known[:axis] + known[axis + 1 :])
        return move_axis(reshape(numbers, [packed.length, *shape]), 0, axis)
    shape = packed.shape_at(0, known)
    sizes = _tail(op.Gather(packed.shapes, axis, axis=1), 1)
    shape[axis] = Segments.from_lengths(sizes).rows
    if axis == 0:
        return reshape(numbers, shape)
    # Each element is a matrix, and they stand side by side.
    columns = Segments.from_lengths(sizes * product(shape[axis + 1 :]))
    firsts = columns.counted_from(slice_axis(packed.offsets, 0, packed.length))
    rows = unsqueeze(arange(product(shape[:axis])), 1)
    return reshape(
        op.Gather(packed.numbers, firsts + rows * columns.spread(columns.lengths)), shape
    )
