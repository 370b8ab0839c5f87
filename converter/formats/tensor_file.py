"""Paddle's binary tensor files: one tensor after another, with no names."""

import math
import struct
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from paddleops.converter.base import limits
from paddleops.converter.base.dtypes import INT64, Array, DType, parse_dtype
from paddleops.converter.base.errors import Error, located, require
from paddleops.converter.base.limits import require_at_most
from paddleops.converter.formats import program_desc_proto
from paddleops.converter.formats.sniffing import ADVICE, Kind, kind_of
from paddleops.converter.program.ir import Weight

_NOT_WEIGHTS = "it is not a Paddle weights file"
_LONGEST_DESCRIPTION = 1024


def scan(path: Path, expected: int) -> list[Weight]:
    """The file's tensors, up to one more than expected. Only their headers are read now."""
    if (kind := kind_of(path)) is not Kind.TENSORS:
        raise Error(ADVICE.get(kind, _NOT_WEIGHTS))
    end = path.stat().st_size
    weights: list[Weight] = []
    with path.open("rb") as file:
        while file.tell() < end and len(weights) <= expected:
            _skip_lod(file, end)
            weights.append(_scan_data(path, file, end, *_header(file, end)))
    return weights


def scan_selected_rows(path: Path) -> tuple[Weight, Weight]:
    """The ids of the rows that a sparse table holds, and those rows."""
    if (kind := kind_of(path)) not in (Kind.TENSORS, Kind.UNKNOWN):
        raise Error(ADVICE.get(kind, _NOT_WEIGHTS))
    end = path.stat().st_size
    with path.open("rb") as file:
        version, count = struct.unpack("<IQ", _take(file, 12, end))
        require(version == 0, _NOT_WEIGHTS)
        ids = _scan_data(path, file, end, INT64, (count,))
        _skip(file, 8, end)  # the height of the whole table
        rows = _scan_data(path, file, end, *_header(file, end))
        require(file.tell() == end, _NOT_WEIGHTS)
    fits = len(rows.shape) == 2 and rows.shape[0] >= count
    require(fits, f"it has {count} ids for a table of the shape {list(rows.shape)}")
    return ids, rows


def _scan_data(
    path: Path, file: BinaryIO, end: int, dtype: DType, shape: tuple[int, ...]
) -> Weight:
    stored = (path, file.tell())
    weight = Weight(dtype, shape, partial(_read, *stored, dtype, shape), stored)
    _skip(file, weight.nbytes, end)
    return weight


def _skip_lod(file: BinaryIO, end: int) -> None:
    version, lod_levels = struct.unpack("<IQ", _take(file, 12, end))
    require(version == 0, _NOT_WEIGHTS)
    require(lod_levels == 0, "it holds a weight with LoD, which is not supported")


def _header(file: BinaryIO, end: int) -> tuple[DType, tuple[int, ...]]:
    version, length = struct.unpack("<II", _take(file, 8, end))
    require(version == 0 and 0 < length <= _LONGEST_DESCRIPTION, _NOT_WEIGHTS)
    tensor = program_desc_proto.parse("Tensor", _take(file, length, end))
    require(all(size >= 0 for size in tensor.dims), _NOT_WEIGHTS)
    require_at_most(len(tensor.dims), limits.RANK, "dimensions in one weight")
    require_at_most(math.prod(filter(None, tensor.dims)), limits.ELEMENTS, "elements in one weight")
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
    data = np.empty(math.prod(shape) * dtype.itemsize, np.uint8)
    with located(path), path.open("rb") as file:
        file.seek(offset)
        require(file.readinto(data.data) == data.size, "it changed while it was read")
    return data.view(dtype).reshape(shape)
