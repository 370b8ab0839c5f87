"""Values for the trait `on_complex`: an op on complex operands, in terms of its real lowering."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import BOOL, FLOAT64, DType, parse_dtype
from paddleops.converter.base.errors import Error, require
from paddleops.converter.toolkit import Complex, Value, cast, complex_functions, full, op, reshape

Arguments = dict[str, Any]  # in the order of the lowering's parameters, and not yet converted
Run = Callable[[Arguments], Any]
Overload = Callable[[Run, Arguments], Any]


def has_complex(given: Arguments) -> bool:
    is_complex = (isinstance(item, Complex | complex) for item in _items(list(given.values())))
    return any(is_complex) or _part_dtype(given) is not None


def _items(argument: Any) -> Iterator[Any]:
    if isinstance(argument, list | tuple):
        for item in argument:
            yield from _items(item)
    else:
        yield argument


def _part_dtype(given: Arguments) -> DType | None:
    """The dtype of the parts, if the op is asked for a complex one."""
    if given.get("dtype") is None:
        return None
    try:
        dtype = parse_dtype(given["dtype"])
    except Error:
        return None
    return np.finfo(dtype).dtype if dtype.kind == "c" else None


def _part(argument: Any, part: str) -> Any:
    if isinstance(argument, list | tuple):
        return [_part(item, part) for item in argument]
    if isinstance(argument, Value):
        return argument if part == "real" else full(argument.shape, 0, argument.dtype)
    return getattr(argument, part, argument)


def _with_parts(given: Arguments, parts: dict[str, str]) -> Arguments:
    changed = {name: _part(given[name], part) for name, part in parts.items() if name in given}
    if (dtype := _part_dtype(given)) is not None:
        changed["dtype"] = dtype
    return given | changed


def on_part(run: Run, given: Arguments, part: str = "real", data: str = "") -> Any:
    """Run on one part. `data` names the complex arguments, where that is not just the first."""
    names = data.split() or [next(iter(given))]
    return run(_with_parts(given, dict.fromkeys(names, part)))


def linear(run: Run, given: Arguments, data: str = "") -> Any:
    """The op is linear in its first operand, so it runs once on each part."""
    real, imag = (on_part(run, given, part, data) for part in ("real", "imag"))
    return list(map(Complex, real, imag)) if isinstance(real, list) else Complex(real, imag)


def linear_in(operands: str) -> Overload:
    """The op is linear in these operands together, as "x y"."""
    return partial(linear, data=operands)


def bilinear(run: Run, given: Arguments) -> Complex:
    """The op is a product of its first two operands."""
    left, right, *_ = given

    def product(left_part: str, right_part: str) -> Any:
        return run(_with_parts(given, {left: left_part, right: right_part}))

    return Complex(
        product("real", "real") - product("imag", "imag"),
        product("real", "imag") + product("imag", "real"),
    )


def einsum(run: Run, given: Arguments) -> Any:
    if len(given["x"]) == 1:
        return linear(run, given)
    require(len(given["x"]) == 2, "it takes two complex operands at most")
    x, y = given["x"]
    return bilinear(lambda pair: run(given | {"x": list(pair.values())}), {"x": x, "y": y})


def convert(run: Run, given: Arguments) -> Any:
    """An op whose `dtype` says whether the result is complex."""
    if _part_dtype(given) is None and given.get("dtype", -1) != -1:
        return on_part(run, given, data="x value")
    return linear(run, given, "x value")


def cast_to(run: Run, given: Arguments) -> Any:
    if parse_dtype(given["dtype"]) == BOOL:
        return _truth(_operand(given, "x"))
    return convert(run, given)


def _operand(given: Arguments, name: str) -> Complex:
    (operand,) = _items(given[name])
    return Complex.of(operand)


def _truth(z: Complex) -> Value:
    return cast(z.real, BOOL) | cast(z.imag, BOOL)


def on_truth(run: Run, given: Arguments) -> Any:
    """The op asks only whether each element is 0."""
    operands = {name: next(_items(x), None) for name, x in given.items()}
    return run(given | {name: _truth(z) for name, z in operands.items() if isinstance(z, Complex)})


def in_float64(function: Callable[..., Complex | Value], operands: str = "x") -> Overload:
    """The op is this function of its operands, with its attributes as keywords."""

    def overload(run: Run, given: Arguments) -> Complex | Value:
        numbers = [_operand(given, name) for name in operands.split()]
        dtype = np.result_type(*(z.real.dtype for z in numbers))
        attributes = {name: x for name, x in given.items() if name not in operands.split()}
        result = function(*(z.with_parts_in(FLOAT64) for z in numbers), **attributes)
        return result.with_parts_in(dtype) if isinstance(result, Complex) else cast(result, dtype)

    return overload


def divide(run: Run, given: Arguments) -> Complex:
    return _operand(given, "x") / _operand(given, "y")


def absolute(run: Run, given: Arguments) -> Value:
    return complex_functions.modulus(_operand(given, "x"))


def exp(run: Run, given: Arguments) -> Complex:
    return complex_functions.exp(_operand(given, "x"))


def square(run: Run, given: Arguments) -> Complex:
    z = _operand(given, "x")
    return z * z


def power(run: Run, given: Arguments) -> Any:
    """The exponent is a number, or a tensor of one."""
    z, (y,) = _operand(given, "x"), _items(given.get("y", 1.0))
    if y == 0:
        return Complex.of(full(z.shape, 1, z.real.dtype))
    parts = [y.real, y.imag] if not isinstance(y, Value) else [y, 0]
    exponent = Complex(*(reshape(cast(part, FLOAT64), []) for part in parts))
    return complex_functions.power(z.with_parts_in(FLOAT64), exponent).with_parts_in(z.real.dtype)


def sampled(run: Run, given: Arguments, *, spread: str = "") -> Complex:
    """Each part is a draw. `spread` names a standard deviation, which the two parts share."""
    given = _with_parts(given, {})
    if spread:
        given[spread] = given.get(spread, 1.0) / math.sqrt(2)
    seed = given.get("seed", 0)
    return Complex(run(given), run(given | {"seed": seed and abs(seed) + 1}))


def ordered(run: Run, given: Arguments) -> Value:
    """A comparison: by the real parts, and by the imaginary ones where those are equal."""
    x, y = _operand(given, "x"), _operand(given, "y")
    by_real, by_imag = (on_part(run, given, part, "x y") for part in ("real", "imag"))
    is_tied, has_nan = op.Equal(x.real, y.real), op.IsNaN(x.imag) | op.IsNaN(y.imag)
    return (is_tied & by_imag) | (~is_tied & ~has_nan & by_real)


def _join_parts(join: str, run: Run, given: Arguments) -> Any:
    return getattr(op, join)(*(on_part(run, given, part, "x y") for part in ("real", "imag")))


both_parts = partial(_join_parts, "And")
either_part = partial(_join_parts, "Or")
