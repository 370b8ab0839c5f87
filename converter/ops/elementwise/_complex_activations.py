"""The activations that Paddle defines for complex numbers. It compares them by their real parts."""

from paddleops.converter.toolkit import Complex, Value, op
from paddleops.converter.toolkit.complex_functions import exp, log1p, modulus, reciprocal, tanh


def _where(condition: Value, x: Complex | float, y: Complex) -> Complex:
    return Complex(op.Where(condition, x.real, y.real), op.Where(condition, x.imag, y.imag))


def sigmoid(x: Complex) -> Complex:
    return reciprocal(exp(-x) + 1)


def logsigmoid(x: Complex) -> Complex:
    return -log1p(exp(-x))


def swish(x: Complex, beta: float = 1.0) -> Complex:
    return x * sigmoid(x * beta)


def hardswish(
    x: Complex, threshold: float = 6.0, scale: float = 6.0, offset: float = 3.0
) -> Complex:
    gate = x + offset
    gate = _where(gate.real > threshold, threshold, _where(gate.real < 0, 0.0, gate))
    return gate * x * (1 / scale)


def softplus(x: Complex, beta: float = 1.0, threshold: float = 20.0) -> Complex:
    return _where(x.real * beta > threshold, x, log1p(exp(x * beta)) * (1 / beta))


def softsign(x: Complex) -> Complex:
    return x * op.Reciprocal(modulus(x) + 1)


def stanh(x: Complex, scale_a: float = 0.67, scale_b: float = 1.7159) -> Complex:
    return tanh(x * scale_a) * scale_b
