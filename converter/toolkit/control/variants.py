"""A tensor whose dtype or rank depends on the path that the run has taken.

After `s = 0.0` and a loop of `s = s + x`, s is either still a 0-D float64, or has the dtype and
shape of x. An ONNX value has one type, so each possibility is carried beside a flag, and an op
that reads s is lowered once for each. The results usually agree in type, and that ends it.
"""

from dataclasses import dataclass
from typing import NamedTuple

from paddleops.converter.graph.value import Value


class Variant(NamedTuple):
    is_held: Value  # a 0-D bool. Where it is false, the tensor is only a stand-in.
    tensor: Value


@dataclass(frozen=True, eq=False)
class Variants:
    """The usual variant comes last. If there is no other, the variable may be unassigned."""

    options: tuple[Variant, ...]

    def __str__(self) -> str:
        return " or ".join(str(option.tensor) for option in self.options)
