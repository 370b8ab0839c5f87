"""Match an Op to a function, whose signature is its schema.

| Annotation | Takes |
|---|---|
| `int`, `float`, `bool` | a number, or a tensor of one known number |
| `int \\| T`, `float \\| T` | the same, or a tensor whose one number is known only at run time |
| `Sequence[...]` | a list, a bare item, or, for numbers, the elements of tensors |
| `str`, `Literal[...]`, `DType` | an attribute of that kind |
| `Hint` | no operand or attribute: a switch that `export/` sets from the ops around this one |
| any other class | an operand of that class |
"""

import inspect
import re
from collections.abc import Callable, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Protocol, Union, get_args, get_origin

import numpy as np

from paddleops.converter.base.dtypes import parse_dtype
from paddleops.converter.base.errors import Error, RunError, located, require, suggestion
from paddleops.converter.program.ir import Origin, Unassigned

Hint = Annotated[bool, "hint"]

# Attributes that cannot change a result: devices, libraries, tuning, training and bookkeeping.
_INERT = re.compile(
    r"""op_(callstack|device|namescope|role|role_var)|struct_name|name|@\w+@|is_test
    |place|place_type|force_cpu|use_(cudnn|gpudnn|mkldnn|onednn|quantizer|addto)
    |(mkldnn|onednn)_data_type|workspace_size_MB|exhaustive_search|force_fp32_output
    |stop_gradient|persistable|inplace|in_place|skip_eager_deletion_vars
    |infer_flags|print_(phase|tensor_\w+)
    |with_quant_attr|skip_quant|quantization_type|activation_bits|weight_bits
    |out_threshold|[A-Z][A-Za-z]*\d+_threshold""",
    re.VERBOSE,
)
_NUMBERS = (int, float, bool)
_NO_DTYPE = (-1, "", "Undefined(ALL_DTYPE)")


class Operands(Protocol):
    """What binding must know about the tensors of the side that it serves."""

    def numbers(self, tensor: Any, kind: type) -> list[Any]:
        """The tensor's elements: Python numbers where known, else 0-D tensors."""

    def operand(self, given: Any, classes: tuple[type, ...]) -> Any:
        """The operand as one of the classes, or None if it is none of them."""


@cache
def parameters_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The op's operands and attributes. Hints are left out, so that no model can set one."""
    parameters = inspect.signature(function, eval_str=True).parameters
    return {name: p for name, p in parameters.items() if p.annotation is not Hint}


def is_inert(attribute: str) -> bool:
    return bool(_INERT.fullmatch(attribute))


def match(
    function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any], origin: Origin
) -> dict[str, Any]:
    """Name every argument, and refuse those that the function lacks or does not take."""
    parameters = parameters_of(function)
    positional = [name for name, p in parameters.items() if p.kind is p.POSITIONAL_OR_KEYWORD]
    require(
        all(extra is None for extra in args[len(positional) :]),
        f"it has {len(args)} operands, and only {len(positional)} are supported",
    )
    given = {**kwargs, **{n: v for n, v in zip(positional, args, strict=False) if v is not None}}
    for name, value in given.items():
        if name not in parameters and not is_inert(name):
            raise Error(_unknown_argument(name, value, parameters, origin))
    arguments = {n: v for n, v in given.items() if n in parameters and v is not None}
    for name, parameter in parameters.items():
        if name in arguments or parameter.default is not parameter.empty:
            continue
        require(
            NoneType in _options(parameter.annotation), f"{_title(parameter, origin)} is missing"
        )
        arguments[name] = None
    return arguments


def convert(
    function: Callable[..., Any], arguments: dict[str, Any], origin: Origin, operands: Operands
) -> dict[str, Any]:
    """Check each argument against its annotation, and give it that type."""
    parameters = parameters_of(function)
    converted = {}
    for name, given in arguments.items():
        with located(_title(parameters[name], origin)):
            converted[name] = _convert(given, parameters[name].annotation, operands)
    return converted


def _convert(given: Any, annotation: Any, operands: Operands) -> Any:
    options = _options(annotation)
    wanted = options[0]
    if wanted is Any or (given is None and NoneType in options):
        return given
    if isinstance(given, Unassigned) and not {Unassigned, object} & set(options):
        raise RunError(f"it is {given}")
    if get_origin(wanted) is Sequence:
        return _sequence(given, get_args(wanted)[0], operands)
    if isinstance(given, list | tuple):
        require(len(given) == 1, f"it must be one item, not a list of {len(given)}")
        return _convert(given[0], annotation, operands)
    if wanted in _NUMBERS:
        return _number(given, options, operands)
    if get_origin(wanted) is Literal:
        return _choice(given, get_args(wanted))
    if get_origin(wanted) is np.dtype:
        is_unset = NoneType in options and not isinstance(given, np.dtype) and given in _NO_DTYPE
        return None if is_unset else parse_dtype(given)
    if wanted is str:
        require(isinstance(given, str), f"it must be text, not {_shown(given)}")
        return given
    operand = operands.operand(given, tuple(get_origin(option) or option for option in options))
    if operand is None:
        raise Error(f"it cannot be {_shown(given)}")
    return operand


def _sequence(given: Any, annotation: Any, operands: Operands) -> tuple[Any, ...]:
    items = list(given) if isinstance(given, list | tuple) else [given]
    kind = _options(annotation)[0]
    if kind in _NUMBERS:
        items = [number for item in items for number in _numbers_in(item, kind, operands)]
    return tuple(_convert(item, annotation, operands) for item in items)


def _numbers_in(given: Any, kind: type, operands: Operands) -> list[Any]:
    return [given] if _is_plain(given) else operands.numbers(given, kind)


def _number(given: Any, options: tuple[Any, ...], operands: Operands) -> Any:
    kind = options[0]
    numbers = _numbers_in(given, kind, operands)
    require(len(numbers) == 1, f"it must be one number, not {len(numbers)}")
    (number,) = numbers
    if not _is_plain(number):
        may_vary = any(option not in (*_NUMBERS, complex, NoneType) for option in options)
        require(may_vary, "it is computed at run time, and only a constant is supported")
        return number
    if isinstance(number, complex) and complex in options:
        return number
    if kind is bool:
        require(number in (0, 1), f"it must be true or false, not {number!r}")
        return bool(number)
    require(isinstance(number, int | float), f"it must be a number, not {number!r}")
    if kind is int:
        is_whole = not isinstance(number, bool) and number % 1 == 0
        require(is_whole, f"it must be a whole number, not {number!r}")
        return int(number)
    # An int stays one: a float cannot hold every int64.
    return number


def _choice(given: Any, choices: tuple[Any, ...]) -> Any:
    for choice in choices:
        if str(choice).lower() == str(given).lower() or choice == given:
            return choice
    raise Error(f"it must be one of {', '.join(map(repr, choices))}, not {_shown(given)}")


def _options(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _is_plain(given: Any) -> bool:
    return given is None or isinstance(given, int | float | complex | str | list | tuple | dict)


def _shown(given: Any) -> str:
    return repr(given) if _is_plain(given) else str(given)


def takes_tensor(annotation: Any) -> bool:
    wanted = _options(annotation)[0]
    if get_origin(wanted) is Sequence:
        return takes_tensor(get_args(wanted)[0])
    return wanted not in (*_NUMBERS, str) and get_origin(wanted) not in (Literal, np.dtype)


def _title(parameter: inspect.Parameter, origin: Origin) -> str:
    is_tensor = takes_tensor(parameter.annotation)
    return (
        f"the {'input' if is_tensor else 'attribute'} {origin.spell(parameter.name, is_tensor)!r}"
    )


def _unknown_argument(
    name: str, value: Any, parameters: dict[str, inspect.Parameter], origin: Origin
) -> str:
    items = value if isinstance(value, list | tuple) else [value]
    is_tensor = not all(map(_is_plain, items))
    written = origin.spell(name, is_tensor)
    known = [
        origin.spell(parameter.name, is_tensor)
        for parameter in parameters.values()
        if takes_tensor(parameter.annotation) == is_tensor
    ]
    what = f"input {written!r}" if is_tensor else f"attribute {written!r} = {value!r:.60}"
    advice = suggestion(written, known) or f" It takes: {', '.join(known) or 'none'}."
    return f"the {what} is not supported.{advice}"
