"""The best scores, in the order in which the GNU C++ library's `nth_element` leaves them."""

import numpy as np

from paddleops.converter.base.dtypes import Array


def quickselect(scores: Array, count: int) -> Array:
    """The indices of the `count` best, of more scores than that."""
    items = [(score, index) for index, score in enumerate(scores.tolist())]
    first, last = 0, len(items)
    while last - first > 3:
        cut = _partition(items, first, last)
        first, last = (cut, last) if cut <= count else (first, cut)
    items[first:last] = sorted(items[first:last], key=lambda item: -item[0])
    return np.array([index for _, index in items[:count]])


def _partition(items: list[tuple[float, int]], first: int, last: int) -> int:
    def beats(i: int, j: int) -> bool:
        return items[i][0] > items[j][0]

    high, low, third = first + 1, (first + last) // 2, last - 1
    if not beats(high, low):
        high, low = low, high
    median = low if beats(low, third) else third if beats(high, third) else high
    items[first], items[median] = items[median], items[first]
    left, right = first + 1, last - 1
    while True:
        while beats(left, first):
            left += 1
        while beats(first, right):
            right -= 1
        if left >= right:
            return left
        items[left], items[right] = items[right], items[left]
        left, right = left + 1, right - 1
