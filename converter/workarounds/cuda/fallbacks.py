"""Forms that the CUDA provider would leave to the CPU. Only `--target cuda` avoids them."""

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.pattern import pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value

_TO_THE_END = (1 << 63) - 1


def _sides(pads: list[int]) -> tuple[list[int], list[int]]:
    return list(pads[: len(pads) // 2]), list(pads[len(pads) // 2 :])


def _is_uneven(pads: list[int]) -> bool:
    starts, ends = _sides(pads)
    return starts != ends


@rewrites(pat.ConvTranspose(..., pads=var.pads), when=_is_uneven)
def conv_transpose_with_even_pads(node: Node, pads: list[int]) -> Value:
    """Its pads trim the result, so a Slice can trim the difference."""
    starts, ends = _sides(pads)
    even = list(map(min, starts, ends))
    y = op.ConvTranspose(*node.inputs, **{**node.attributes, "pads": even * 2})
    firsts = [start - trimmed for start, trimmed in zip(starts, even, strict=True)]
    stops = [trimmed - end or _TO_THE_END for end, trimmed in zip(ends, even, strict=True)]
    return op.Slice(y, firsts, stops, list(range(2, 2 + len(even))))
