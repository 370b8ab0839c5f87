"""ONNX's GRU or LSTM over ragged rows, in the form that is fastest for the batch at hand."""

from collections.abc import Sequence
from dataclasses import dataclass

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.graph.builder import current
from paddleops.converter.ops.recurrent.rnn_cells import Activation, activated
from paddleops.converter.toolkit import (
    Bucket,
    Segments,
    Value,
    branch,
    emit,
    full,
    in_buckets,
    op,
    reshape,
    slice_axis,
    unsqueeze,
    with_shape,
)
from paddleops.converter.toolkit.control.accumulator import appending_is_cheap
from paddleops.converter.toolkit.ragged.packed import MOST_STEPS, over_time

# A step of separate nodes pays once it averages this many multiplications, and this many rows.
_LEAST_WORK = 1_800_000
_LEAST_ROWS = 20


@dataclass(frozen=True)
class NativeLayer:
    """The gates are in ONNX's order, and the weights have a row for each of their outputs."""

    op_type: str
    size: int
    x: Value
    w: Value
    r: Value
    bias: Value
    initial: Sequence[Value | None]
    activations: Sequence[Activation]
    peepholes: Value | None
    reverse: bool

    def over(self, segments: Segments) -> Value:
        """The hidden state at each row."""
        if not current().target.packs_folded_weights or segments.rows == 0:
            return self._in_buckets(segments, may_be_alone=True)
        (hidden,) = branch(
            segments.is_alone, lambda: [self._alone()], lambda: [self._batch(segments)]
        )
        return with_shape(hidden, [segments.rows, self.size])

    def _alone(self) -> Value:
        direction = "reverse" if self.reverse else None
        hidden = self._node(unsqueeze(self.x, 1), self.initial, direction)
        return reshape(hidden, [self.x.shape[0], self.size])

    def _batch(self, segments: Segments) -> Value:
        def in_buckets() -> list[Value]:
            return [self._in_buckets(segments, may_be_alone=False)]

        w, r = self.w.weight, self.r.weight
        if not (self.op_type == "GRU" and w and r and self.bias.weight and appending_is_cheap()):
            return in_buckets()[0]
        longest = op.Gather(segments.longest_first[0], 0)
        least_rows = max(_LEAST_WORK // (w.size + r.size), _LEAST_ROWS)
        is_wide = (longest * least_rows < segments.rows) & (longest <= MOST_STEPS)
        is_wide &= op.Equal(op.Gather(segments.offsets, -1), segments.rows)
        return branch(is_wide, lambda: [self._packed_gru(segments)], in_buckets)[0]

    def _in_buckets(self, segments: Segments, *, may_be_alone: bool) -> Value:
        def run(bucket: Bucket) -> Value:
            # No lengths are needed: padding comes after the steps that count.
            states = [None if state is None else bucket.select(state) for state in self.initial]
            return self._node(bucket.steps(self.x), states)

        form = {"reverse": self.reverse, "may_be_alone": may_be_alone}
        return in_buckets(segments, run, [self.size], FLOAT32, step_cost=1, **form)

    def _node(
        self, steps: Value, initial: Sequence[Value | None], direction: str | None = None
    ) -> Value:
        w, r = (_fold_here("Unsqueeze", matrix, [0]) for matrix in (self.w, self.r))
        b = op.Concat(self.bias, full(self.bias.shape, 0, FLOAT32), axis=1)
        states = [None if state is None else unsqueeze(state, 0) for state in initial]
        return getattr(op, self.op_type)(
            *(steps, w, r, b, None, *states, self.peepholes),
            hidden_size=self.size,
            activations=[name.title() for name in self.activations],
            direction=direction,
        )

    def _packed_gru(self, segments: Segments) -> Value:
        """With a product for each gate, no node has to split a result."""
        size = self.size

        def gate(index: int, x_and_hidden: Value, activation: Activation) -> Value:
            first, end = index * size, (index + 1) * size
            parts = (_fold_here("Slice", matrix, [first], [end]) for matrix in (self.w, self.r))
            bias = slice_axis(self.bias, first, end, 1)
            total = op.Gemm(x_and_hidden, op.Concat(*parts, axis=1), bias, transB=1)
            return activated(total, activation)

        def step(x: Value, hidden: Value) -> Value:
            both = op.Concat(x, hidden, axis=1)
            update, reset = (gate(index, both, self.activations[0]) for index in (0, 1))
            candidate = gate(2, op.Concat(x, reset * hidden, axis=1), self.activations[1])
            return update * (hidden - candidate) + candidate

        (given,) = self.initial
        initial = full([segments.count, size], 0, FLOAT32) if given is None else given
        return over_time(segments, step, self.x, initial, reverse=self.reverse)


def _fold_here(op_type: str, weight: Value, *operands: object) -> Value:
    """A view of a weight that the runtime folds as it loads the model, if it can.

    The file then holds the weight once. ONNX Runtime packs a weight of the main graph only for
    nodes that are one subgraph deep, but packs a folded one wherever it is.
    """
    pinned = current().target.packs_folded_weights
    return emit(op_type, [weight, *operands], pinned=pinned)[0]
