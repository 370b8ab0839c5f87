"""Paddle's binary tensor files: one tensor after another, with no names."""

import math
import struct
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from paddleops.converter.dtypes import Array, DType, parse_dtype
from paddleops.converter.errors import located, require
from paddleops.converter.formats import schema
from paddleops.converter.program import Weight

_NOT_WEIGHTS = "it is not a Paddle weights file"


def scan(path: Path) -> list[Weight]:
    """The file's tensors. Only their headers are read now."""
    with located(path), path.open("rb") as file:
        end = path.stat().st_size
        weights: list[Weight] = []
        while file.tell() < end or not weights:
            dtype, shape = _header(file, end)
            stored = (path, file.tell())
            weights.append(Weight(dtype, shape, partial(_read, *stored, dtype, shape), stored))
            _skip(file, weights[-1].nbytes, end)
        return weights


def _header(file: BinaryIO, end: int) -> tuple[DType, tuple[int, ...]]:
    version, lod_levels = struct.unpack("<IQ", _take(file, 12, end))
    require(version == 0, _NOT_WEIGHTS)
    require(lod_levels == 0, "it holds a weight with LoD, which is not supported")
    version, length = struct.unpack("<II", _take(file, 8, end))
    require(version == 0 and length > 0, _NOT_WEIGHTS)
    tensor = schema.parse("Tensor", _take(file, length, end))
    require(all(size >= 0 for size in tensor.dims), _NOT_WEIGHTS)
    return parse_dtype(tensor.dtype), tuple(tensor.dims)


def _take(file: BinaryIO, count: int, end: int) -> bytes:
    _require_bytes(file.tell() + count, end)
    return file.read(count)


def _skip(file: BinaryIO, count: int, end: int) -> None:
    _require_bytes(file.tell() + count, end)
    file.seek(count, 1)


def _require_bytes(needed: int, present: int) -> None:
    require(
        needed <= present,
        f"it is cut short: it has {present} bytes, and needs at least {needed}. "
        "Copy or download it again.",
    )


def _read(path: Path, offset: int, dtype: DType, shape: tuple[int, ...]) -> Array:
    with located(path):
        data = np.fromfile(path, np.uint8, math.prod(shape) * dtype.itemsize, offset=offset)
        require(data.size == math.prod(shape) * dtype.itemsize, "it changed while it was read")
    return data.view(dtype).reshape(shape)
