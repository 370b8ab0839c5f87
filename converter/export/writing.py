"""Write a model, one weight at a time, so that any failure leaves the old one whole."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import helper

from paddleops.converter.base.errors import located, require
from paddleops.converter.base.progress import progress
from paddleops.converter.formats.sniffing import Kind, kind_of
from paddleops.converter.graph.serialization import Model
from paddleops.converter.program.ir import Weight
from paddleops.converter.storage.atomic import FileKind, replacing, require_replaceable

# Protobuf's 2 GB, less room for the weights' names and shapes.
_MOST_INLINE_BYTES = 2**31 - 2**24
# Shape inference needs small tensors, and cannot read them from another file.
_FEWEST_EXTERNAL_BYTES = 1024
_PAGE = 4096
_CHUNK = 1 << 20
_LENGTH_DELIMITED = 2

Check: TypeAlias = Callable[[Path], None]


def _existing_model(path: Path) -> onnx.ModelProto | None:
    if path.is_file() and kind_of(path) is Kind.ONNX:
        with suppress(DecodeError):
            model = onnx.load(path, format="protobuf", load_external_data=False)
            # Other protobuf files, such as TensorFlow's, start with the same bytes.
            return model if model.graph.output else None
    return None


ONNX = FileKind("an ONNX model", ".onnx", lambda path: _existing_model(path) is not None)


def save(
    model: Model,
    path: Path,
    *,
    external_data: bool = False,
    data_file: Path | None = None,
    inputs: Sequence[Path] = (),
    check: Check | None = None,
) -> None:
    """`check` gets the new model before it replaces the old one, and raises to prevent that."""
    require_replaceable(path, ONNX, inputs)
    size = model.proto.ByteSize() + sum(weight.nbytes for weight in model.weights.values())
    if not external_data and size <= _MOST_INLINE_BYTES:
        _write_model(model, path, {}, "", check)
        return
    path = Path(os.path.realpath(path))
    data = data_file or path.with_name(f"{path.name}.data")
    _require_data_replaceable(data, path, inputs)
    _save_with_data(model, path, data, check)


def _require_data_replaceable(data: Path, path: Path, inputs: Sequence[Path]) -> None:
    """Raw weights have no signature, so they are known by the old model that points at them."""

    def is_old_data(file: Path) -> bool:
        old = _existing_model(path)
        entries = (e for t in old.graph.initializer for e in t.external_data) if old else ()
        return any((entry.key, entry.value) == ("location", data.name) for entry in entries)

    is_beside = Path(os.path.realpath(data.parent)) == path.parent and data.name != path.name
    require(is_beside, f"cannot write {data}: external data must be another file beside {path}")
    kind = FileKind(f"the external data of {path.name}", ".onnx.data", is_old_data)
    require_replaceable(data, kind, inputs)


def _save_with_data(model: Model, path: Path, data: Path, check: Check | None) -> None:
    """Two files cannot be replaced at once, so the model first points at a temporary data file."""
    staged = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.data")
    old = _identity(path)
    # The weights of a private model stay private when they move into a file of their own.
    predecessor = data if data.exists() else path
    try:
        with replacing(staged, shown_as=data, permissions_of=predecessor) as file:
            offsets = _write_data(model.weights, file)
        _write_model(model, path, offsets, staged.name, check)
    except BaseException:
        if _identity(path) == old:  # Ctrl-C can come just after the new model is in place
            with suppress(OSError):
                staged.unlink()
        raise
    with located(f"cannot write {data}"):
        data.unlink(missing_ok=True)
        try:
            os.link(staged, data)
        except OSError:  # not every file system has links
            with staged.open("rb") as reader, replacing(data, permissions_of=staged) as writer:
                shutil.copyfileobj(reader, writer)
        _write_model(model, path, offsets, data.name)
        staged.unlink()


def _identity(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_ino
    return None


def _write_model(
    model: Model, path: Path, offsets: Mapping[str, int], location: str, check: Check | None = None
) -> None:
    with replacing(path, check=check) as file:
        file.write(model.proto.SerializeToString())
        for name, weight in model.weights.items():
            if name in offsets:
                tensor = _external_tensor(name, weight, location, offsets[name])
                file.write(_as_model(tensor.SerializeToString(), 0))
            else:
                head = _bare_tensor(name, weight).SerializeToString()
                head += _field(onnx.TensorProto.RAW_DATA_FIELD_NUMBER, weight.nbytes)
                file.write(_as_model(head, weight.nbytes))
                file.writelines(_chunks(weight))


def _as_model(tensor: bytes, to_follow: int) -> bytes:
    """The start of a model that holds only this initializer; `to_follow` raw bytes complete it.

    Protobuf merges concatenated messages. Its own classes would copy a weight five times.
    """
    graph = _field(onnx.GraphProto.INITIALIZER_FIELD_NUMBER, len(tensor) + to_follow) + tensor
    return _field(onnx.ModelProto.GRAPH_FIELD_NUMBER, len(graph) + to_follow) + graph


def _field(number: int, length: int) -> bytes:
    """What comes before a field of so many bytes: its tag, and the length in groups of 7 bits."""
    *groups, last = (length >> shift & 0x7F for shift in range(0, length.bit_length() or 1, 7))
    return bytes([number << 3 | _LENGTH_DELIMITED, *(group | 0x80 for group in groups), last])


def _bare_tensor(name: str, weight: Weight) -> onnx.TensorProto:
    data_type = helper.np_dtype_to_tensor_dtype(weight.dtype)
    return onnx.TensorProto(name=name, dims=weight.shape, data_type=data_type)


def _external_tensor(name: str, weight: Weight, location: str, offset: int) -> onnx.TensorProto:
    tensor = _bare_tensor(name, weight)
    tensor.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": location, "offset": offset, "length": weight.nbytes}.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def _write_data(weights: Mapping[str, Weight], file: BinaryIO) -> dict[str, int]:
    large = {name: w for name, w in weights.items() if w.nbytes >= _FEWEST_EXTERNAL_BYTES}
    offsets = {}
    with progress("Writing weights", sum(w.nbytes for w in large.values())) as advance:
        for name, weight in large.items():
            file.write(bytes(-file.tell() % _PAGE))  # so that a runtime can map it
            offsets[name] = file.tell()
            for chunk in _chunks(weight):
                advance(file.write(chunk))
    return offsets


def _chunks(weight: Weight) -> Iterable[bytes | memoryview]:
    if weight.stored:
        return _stored_chunks(*weight.stored, weight.nbytes)
    array = weight.read()
    assert (array.dtype, array.shape) == (weight.dtype, weight.shape)
    return [np.ascontiguousarray(array).reshape(-1).view(np.uint8).data]


def _stored_chunks(path: Path, offset: int, count: int) -> Iterator[bytes]:
    """One embedding table can be most of a model, so it is copied without being held."""
    with located(path), path.open("rb") as file:
        file.seek(offset)
        for done in range(0, count, _CHUNK):
            chunk = file.read(min(_CHUNK, count - done))
            require(len(chunk) == min(_CHUNK, count - done), "it changed while it was read")
            yield chunk
