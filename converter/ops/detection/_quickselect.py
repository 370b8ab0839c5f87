"""The best scores, in the order in which the GNU C++ library's `nth_element` leaves them.

That is the order of Paddle's proposals when no NMS sorts them. It is a quickselect, with the median
of three as its pivot and Hoare's partition, which ends by sorting the last three at most.
"""

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.toolkit import (
    Value,
    arange,
    branch,
    cast,
    constant,
    loop,
    minimum,
    op,
    reshape,
    slice_axis,
    vector,
)
from paddleops.converter.toolkit.sorting import count_true, flip_rows, top, true_positions


def select_best(scores: Value, count: int) -> Value:
    """The indices of the `count` best in each row. A row with no more than that is sorted."""
    rows, size = scores.shape
    length = minimum(size, count)

    def partitioned() -> list[Value]:
        return loop(lambda row: [_quickselect(op.Gather(scores, row), count)], [], trips=rows)

    (order,) = branch(constant(size > count), partitioned, lambda: [top(scores, length)[1]])
    return reshape(order, [rows, length])


def _quickselect(scores: Value, count: int) -> Value:
    def narrow(_: Value, order: Value, first: Value, last: Value) -> list[Value]:
        order, cut = _partition(scores, order, first, last)
        return [order, op.Where(cut <= count, cut, first), op.Where(cut <= count, last, cut)]

    size = scores.shape[0]
    start = [arange(size), constant(0), cast(size, INT64)]
    order, first, last = loop(narrow, start, proceed=lambda _, first, last: last - first > 3)
    rest = slice_axis(order, first, last)
    rest = op.Gather(rest, top(op.Gather(scores, rest), last - first)[1])
    return slice_axis(op.ScatterElements(order, arange(last - first) + first, rest), 0, count)


def _partition(scores: Value, order: Value, first: Value, last: Value) -> tuple[Value, Value]:
    places = [first + 1, first + (last - first) // 2, last - 1]
    a, b, c = (op.Gather(scores, op.Gather(order, place)) for place in places)
    median = op.Where(
        a > b,
        op.Where(b > c, places[1], op.Where(a > c, places[2], places[0])),
        op.Where(a > c, places[0], op.Where(b > c, places[2], places[1])),
    )
    order = _swapped(order, vector([first]), vector([median]))
    pivot = op.Gather(scores, op.Gather(order, first))
    others = op.Gather(scores, slice_axis(order, first + 1, last))
    # Two scans move inwards. They swap what they stop at, in pairs, until they meet.
    lefts = true_positions(~(others > pivot)) + (first + 1)
    rights = last - 1 - true_positions(~(pivot > flip_rows(others)))
    pairs = minimum(lefts.shape[0], rights.shape[0])
    swaps = count_true(slice_axis(lefts, 0, pairs) < slice_axis(rights, 0, pairs))
    next_left = op.Gather(op.Concat(lefts, [last], axis=0), swaps)
    last_right = op.Gather(op.Concat([last], rights, axis=0), swaps)
    order = _swapped(order, slice_axis(lefts, 0, swaps), slice_axis(rights, 0, swaps))
    return order, op.Min(next_left, last_right)


def _swapped(order: Value, these: Value, those: Value) -> Value:
    values = op.Gather(order, op.Concat(those, these, axis=0))
    return op.ScatterElements(order, op.Concat(these, those, axis=0), values)
