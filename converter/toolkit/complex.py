"""Complex tensors, as two real ones: ONNX Runtime has no complex kernels."""

from dataclasses import dataclass

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64
from paddleops.converter.base.errors import require
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.shapes import full


@dataclass(frozen=True, repr=False)
class Complex:
    real: Value
    imag: Value

    def __post_init__(self) -> None:
        require(
            self.real.dtype == self.imag.dtype and self.real.dtype in (FLOAT32, FLOAT64),
            "the parts of a complex number must be both float32 or both float64",
        )

    @classmethod
    def of(cls, x: "Complex | Value") -> "Complex":
        return x if isinstance(x, Complex) else cls(x, full(x.shape, 0, x.dtype))

    @property
    def shape(self) -> tuple[Dim, ...]:
        return self.real.shape

    @property
    def rank(self) -> int:
        return self.real.rank

    def __repr__(self) -> str:
        dtype = self.real.dtype
        return repr(self.real).replace(dtype.name, f"complex{dtype.itemsize * 16}")
