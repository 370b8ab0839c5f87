"""Complex tensors, as two real ones: ONNX Runtime has no complex kernels."""

from dataclasses import dataclass

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, DType
from paddleops.converter.base.errors import require
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Dim, Scalar, Value
from paddleops.converter.toolkit.shapes import cast, full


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

    def with_parts_in(self, dtype: DType) -> "Complex":
        return Complex(cast(self.real, dtype), cast(self.imag, dtype))

    def __neg__(self) -> "Complex":
        return Complex(-self.real, -self.imag)

    def __add__(self, real: float) -> "Complex":
        return Complex(self.real + real, self.imag)

    def __sub__(self, other: "Complex") -> "Complex":
        return Complex(self.real - other.real, self.imag - other.imag)

    def __mul__(self, other: "Complex | Scalar") -> "Complex":
        if not isinstance(other, Complex):
            return Complex(self.real * other, self.imag * other)
        return Complex(
            self.real * other.real - self.imag * other.imag,
            self.real * other.imag + self.imag * other.real,
        )

    def __truediv__(self, other: "Complex") -> "Complex":
        # Scaled by its larger part, the divisor's square neither overflows nor vanishes.
        size = op.Max(op.Abs(other.real), op.Abs(other.imag))
        mirror = Complex(other.real / size, -other.imag / size)
        product, square = self * mirror, (other * mirror).real
        return Complex(product.real / square, product.imag / square)

    def __repr__(self) -> str:
        dtype = self.real.dtype
        return repr(self.real).replace(dtype.name, f"complex{dtype.itemsize * 16}")
