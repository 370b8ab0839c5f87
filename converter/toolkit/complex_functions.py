"""Elementary functions of a complex number, in float64, with the branch cuts of C's.

On a cut, the sign of a zero part chooses the side. ONNX Runtime's Where keeps that sign only in
its last operand, so a signed zero stands there or gets its sign afterwards.
"""

import math

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit import elementary
from paddleops.converter.toolkit.complex import Complex
from paddleops.converter.toolkit.elementary import atan2, copysign
from paddleops.converter.toolkit.shapes import full


def _is_inf(z: Complex) -> Value:
    return op.IsInf(z.real) | op.IsInf(z.imag)


def is_zero(z: Complex) -> Value:
    return op.Equal(z.real, 0) & op.Equal(z.imag, 0)


def _limited(x: Value, limit: float) -> Value:
    return op.Where(op.Abs(x) > limit, op.Sign(x) * limit, x)


def _times(size: Value, factor: Value) -> Value:
    """A product in which a factor of 0 beats a size that has overflowed."""
    return op.Where(op.Equal(factor, 0), op.Sign(size), size) * factor


def _swapped(z: Complex) -> Complex:
    """For an odd function, swapping the parts before and after gives f(iz) / i."""
    return Complex(z.imag, z.real)


def modulus(z: Complex) -> Value:
    """Scaled by the larger part, the squares neither overflow nor vanish."""
    size = op.Max(op.Abs(z.real), op.Abs(z.imag))
    size = op.Where(size > 0, size, 1)
    real, imag = z.real / size, z.imag / size
    return op.Where(_is_inf(z), math.inf, op.Sqrt(real * real + imag * imag) * size)


def sign(z: Complex) -> Complex:
    size = op.Where(is_zero(z), 1, modulus(z))
    return Complex(z.real / size, z.imag / size)


def reciprocal(z: Complex) -> Complex:
    """As in Paddle, one infinite part gives 0, and two give NaN."""
    y = Complex.of(full([], 1, z.real.dtype)) / z
    vanishes = op.Abs(op.Abs(z.real) - op.Abs(z.imag)) >= math.inf
    return Complex(op.Where(vanishes, 0, y.real), op.Where(vanishes, 0, y.imag))


def remainder(x: Complex, y: Complex) -> Complex:
    """What is left by the nearest multiple of y whose factor has whole parts."""
    quotient = x / y
    return x - y * Complex(*map(elementary.round_ties_away, (quotient.real, quotient.imag)))


def sqrt(z: Complex) -> Complex:
    larger = op.Sqrt(op.Abs(z.real) * 0.5 + modulus(z) * 0.5)
    smaller = op.Where(is_zero(z), 0, op.Abs(z.imag) / (larger * 2))
    larger, smaller = (op.Where(op.IsInf(z.imag), math.inf, part) for part in (larger, smaller))
    is_left = z.real < 0
    imag = copysign(op.Where(is_left, larger, smaller), z.imag)
    return Complex(op.Where(is_left, smaller, larger), imag)


def exp(z: Complex) -> Complex:
    size = op.Exp(z.real)
    angle = op.Where(op.Equal(z.real, -math.inf), 0, z.imag)
    return Complex(size * op.Cos(angle), _times(size, op.Sin(angle)))


def expm1(z: Complex) -> Complex:
    return exp(z) + -1


def log(z: Complex) -> Complex:
    return Complex(op.Log(modulus(z)), atan2(z.imag, z.real))


def log1p(z: Complex) -> Complex:
    """Paddle adds 1 + 0j, which makes an imaginary -0.0 positive."""
    return log(Complex(z.real + 1, 0 - -z.imag))


def log2(z: Complex) -> Complex:
    return log(z) / Complex.of(full([], math.log(2), z.real.dtype))


def log10(z: Complex) -> Complex:
    return log(z) * (1 / math.log(10))


def power(x: Complex, y: Complex) -> Complex:
    """0 ** y is 0 where the real part of y is positive."""
    result, vanishes = exp(y * log(x)), is_zero(x) & (y.real > 0)
    return Complex(op.Where(vanishes, 0, result.real), op.Where(vanishes, 0, result.imag))


def sinh(z: Complex) -> Complex:
    return Complex(op.Sinh(z.real) * op.Cos(z.imag), _times(op.Cosh(z.real), op.Sin(z.imag)))


def cosh(z: Complex) -> Complex:
    return Complex(op.Cosh(z.real) * op.Cos(z.imag), _times(op.Sinh(z.real), op.Sin(z.imag)))


def tanh(z: Complex) -> Complex:
    """The divisor is a sum of squares, so it keeps its digits near the poles."""
    x, cos = _limited(z.real, 350), op.Cos(z.imag)
    sinh = op.Sinh(x)
    divisor = sinh * sinh + cos * cos
    return Complex(sinh * op.Cosh(x) / divisor, op.Sin(z.imag) * cos / divisor)


def sin(z: Complex) -> Complex:
    return _swapped(sinh(_swapped(z)))


def cos(z: Complex) -> Complex:
    return cosh(Complex(-z.imag, z.real))


def tan(z: Complex) -> Complex:
    return _swapped(tanh(_swapped(z)))


def _arcs(z: Complex) -> tuple[Value, Value, Value]:
    """The real parts of asin and acos, and the imaginary part of asin, by Kahan's formulas."""
    finite = Complex(_limited(z.real, 1e307), _limited(z.imag, 1e307))
    left, right = sqrt(-finite + 1), sqrt(finite + 1)
    height = op.Asinh(left.real * right.imag - left.imag * right.real)
    return (
        atan2(finite.real, op.Abs(left.real * right.real - left.imag * right.imag)),
        atan2(left.real, right.real) * 2,
        copysign(op.Where(_is_inf(z), math.inf, height), z.imag),
    )


def asin(z: Complex) -> Complex:
    real, _, height = _arcs(z)
    return Complex(real, height)


def acos(z: Complex) -> Complex:
    _, real, height = _arcs(z)
    return Complex(real, -height)


def asinh(z: Complex) -> Complex:
    return _swapped(asin(_swapped(z)))


def acosh(z: Complex) -> Complex:
    _, angle, height = _arcs(z)
    return Complex(op.Abs(height), copysign(angle, z.imag))


def atanh(z: Complex) -> Complex:
    x, y = op.Abs(_limited(z.real, 1e150)), _limited(z.imag, 1e150)
    real = elementary.log1p(x * 4 / ((1 - x) * (1 - x) + y * y)) * 0.25
    return Complex(copysign(real, z.real), atan2(y * 2, (1 - x) * (1 + x) - y * y) * 0.5)


def atan(z: Complex) -> Complex:
    return _swapped(atanh(_swapped(z)))
