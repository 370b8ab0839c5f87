"""Paddle's element types, by name and by code, as NumPy dtypes."""

from typing import Any, TypeAlias

import numpy as np

from paddleops.converter.base.errors import Error, suggestion

# Not NDArray: from NumPy 2.5 that is an alias object, which hides the class from binding.
Array: TypeAlias = np.ndarray[tuple[Any, ...], np.dtype[Any]]
DType: TypeAlias = np.dtype[Any]

BOOL = np.dtype("bool")
INT32 = np.dtype("int32")
INT64 = np.dtype("int64")
FLOAT32 = np.dtype("float32")
FLOAT64 = np.dtype("float64")

_BY_CODE = {
    0: "bool",
    1: "int16",
    2: "int32",
    3: "int64",
    4: "float16",
    5: "float32",
    6: "float64",
    20: "uint8",
    21: "int8",
    22: "bfloat16",
    23: "complex64",
    24: "complex128",
}
_ALIASES = {
    "fp16": "float16",
    "fp32": "float32",
    "fp64": "float64",
    "bf16": "bfloat16",
    "half": "float16",
    "float": "float32",
    "double": "float64",
}


def parse_dtype(given: object) -> DType:
    """A dtype from its name, in any case, or from its code in a ProgramDesc."""
    if isinstance(given, np.dtype):
        return given
    name = _BY_CODE.get(given, "") if type(given) is int else str(given).strip().lower()
    name = _ALIASES.get(name, name)
    if name not in _BY_CODE.values():
        raise Error(f"{given!r} is not a dtype.{suggestion(name, _BY_CODE.values())}")
    if name == "bfloat16":
        import ml_dtypes

        return np.dtype(ml_dtypes.bfloat16)
    return np.dtype(name)


def is_float(dtype: DType) -> bool:
    return dtype.kind == "f" or dtype.name == "bfloat16"


def is_integer(dtype: DType) -> bool:
    return dtype.kind in "iu"


def as_dtype(given: object, dtype: DType) -> Array:
    """A user's numbers in the declared dtype. Floats may be rounded; nothing else may change."""
    try:
        array = np.asarray(given)
    except ValueError as error:
        raise Error("its rows differ in length") from error
    if array.dtype == dtype:
        return array
    if array.dtype.kind not in "biuf" + dtype.kind:
        found = {"U": "text", "O": "null or other values"}.get(array.dtype.kind, array.dtype.name)
        raise Error(f"it must hold {dtype} numbers, not {found}")
    with np.errstate(all="ignore"):
        converted = array.astype(dtype)
    if dtype.kind in "biu":
        changed = converted != array
    else:
        changed = np.isinf(converted) & np.isfinite(array)
    if changed.any():
        raise Error(f"it must hold {dtype} numbers, and {array[changed][0]} is not one")
    return converted
