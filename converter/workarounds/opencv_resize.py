"""OpenCV resizes only images, has no cubic mode, and picks the nearest pixel in its own way."""

from functools import reduce

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT64, Array
from paddleops.converter.graph.emit import emit_again, op
from paddleops.converter.graph.pattern import pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.workarounds.opencv_forms import FIXED
from paddleops.converter.workarounds.opencv_layers import along, numbers_in, sizes_of

_CUBIC_SLOPE = -0.75


def _axes_of(node: Node) -> list[tuple[int, int, float]]:
    """The old size, the new size and the scale of each axis."""
    x, *_, scales = node.operands
    old, new = sizes_of(x), sizes_of(emit_again(node, node.inputs))
    ratios = [after / before for before, after in zip(old, new, strict=True)]
    return list(zip(old, new, ratios if node.inputs[3:] else numbers_in(scales), strict=True))


def _needs_gathering(node: Node, x: Value, mode: str, alignment: str) -> bool:
    if not all(each.weight for each in node.operands[1:]) or 0 in x.shape:
        return False
    if x.rank != 4 or mode == "cubic":
        return True
    axes = _axes_of(node)[2:]
    if mode == "nearest":
        return alignment != "asymmetric" or not all(_is_power_of_2(scale) for *_, scale in axes)
    return any(new == 1 or old * scale != new for old, new, scale in axes)


def _is_power_of_2(scale: float) -> bool:
    return scale % 1 == 0 and int(scale).bit_count() == 1


@rewrites(
    pat.Resize(var.x(FIXED), ..., mode=var.mode, coordinate_transformation_mode=var.alignment),
    when=_needs_gathering,
)
def resize_by_gathering(node: Node, x: Value, mode: str, alignment: str) -> Value:
    for axis, (old, new, scale) in enumerate(_axes_of(node)):
        if (old, scale) == (new, 1):
            continue
        places = _source_places(old, new, scale, alignment)
        if mode == "nearest":
            rounds = node.attributes["nearest_mode"] == "round_prefer_ceil"
            x = _take(x, np.floor(places + 0.5 * rounds), axis)
            continue
        taps = [np.floor(places) + step for step in ((0, 1) if mode == "linear" else (-1, 0, 1, 2))]
        weights = [along(axis, _weight_at(abs(tap - places), mode), x.rank) for tap in taps]
        terms = [_take(x, tap, axis) * weight for tap, weight in zip(taps, weights, strict=True)]
        x = reduce(op.Add, terms)
    return x


def _source_places(old: int, new: int, scale: float, alignment: str) -> Array:
    places = np.arange(new, dtype=FLOAT32)
    if new == 1 and alignment != "half_pixel":
        return places
    if alignment == "align_corners":
        return places * (old - 1) / (new - 1)
    margin = 0 if alignment == "asymmetric" else 0.5
    return (places + margin) / np.float32(scale) - margin


def _weight_at(distance: Array, mode: str) -> Array:
    if mode == "linear":
        return 1 - distance
    near = ((_CUBIC_SLOPE + 2) * distance - (_CUBIC_SLOPE + 3)) * distance**2 + 1
    far = (((distance - 5) * distance + 8) * distance - 4) * _CUBIC_SLOPE
    return np.where(distance <= 1, near, far)


def _take(x: Value, places: Array, axis: int) -> Value:
    return op.Gather(x, places.clip(0, sizes_of(x)[axis] - 1).astype(INT64), axis=axis)
