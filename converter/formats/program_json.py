"""`program.json`: a list of Paddle ops, as a person types it."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array, as_dtype, parse_dtype
from paddleops.converter.base.errors import Error, located, require, suggestion
from paddleops.converter.base.limits import OPS, RANK, require_at_most
from paddleops.converter.base.parsing import is_whole, parse_dimension, parse_name
from paddleops.converter.base.unpacked import display_name
from paddleops.converter.formats.saved import SavedBlock, SavedOp, SavedProgram
from paddleops.converter.formats.sniffing import ADVICE, Kind, kind_of
from paddleops.converter.formats.weights import WITHOUT_WEIGHTS, absent_weight
from paddleops.converter.program.ir import Feed, Weight
from paddleops.converter.storage.npz import read_npz
from paddleops.converter.storage.paths import relative_path, require_in

# The last release that saves ops in this form.
RELEASE = (2, 6)
_PROGRAM_KEYS = ("vars", "params", "ops", "feed", "fetch")
_VAR_KEYS = ("name", "dtype", "shape", "lod_level", "persistable", "value")
_OP_KEYS = ("type", "inputs", "outputs", "attrs")

Entry = Mapping[str, Any]


def read(document: Any, path: Path | None, params: Path | Entry | None) -> SavedProgram:
    source = display_name(path or "the program")
    with located(source):
        document = _entry(document, _PROGRAM_KEYS, required=("ops",))
        variables = _variables(document.get("vars", []))
        if params is None and "params" in document:
            params = _params_file(document["params"], path)
        arrays = _arrays_in(params) if isinstance(params, Path) else params or {}
        fed = _names(document["feed"], "feed") if "feed" in document else None
        if params is WITHOUT_WEIGHTS:
            require(fed is not None or "params" not in document, "its inputs are not known")
            weights = _absent_weights(variables, fed or [])
        else:
            weights = _weights(variables, arrays, fed or [])
        if fed is None:
            fed = [name for name in variables if name not in weights]
        feeds = _feeds(fed, variables)
        fetch = _names(document["fetch"], "fetch") if "fetch" in document else None
        entries = _items(document["ops"])
        require_at_most(len(entries), OPS, "ops")
    ops = [_op(entry, f"{source}, op {number}") for number, entry in enumerate(entries)]
    if "feed" not in document:
        feeds = _drop_computed_feeds(feeds, ops)
    files = tuple(file for file in (path, params) if isinstance(file, Path))
    block = SavedBlock(ops)

    def declared_type(name: str) -> Feed | None:
        return _feeds([name], variables)[0] if name in variables else None

    return SavedProgram(
        source, "program.json", RELEASE, feeds, weights, block, fetch, files, declared_type
    )


def _entry(given: Any, keys: Sequence[str], required: Sequence[str]) -> Entry:
    """An object without its null values, which mean the same as keys left out."""
    require(isinstance(given, Mapping), f"it must be an object with the keys {', '.join(keys)}")
    for key in given:
        if key not in keys:
            advice = suggestion(str(key), keys) or f" The keys are: {', '.join(keys)}."
            raise Error(f"the key {key!r} is unknown.{advice}")
    entry = {key: value for key, value in given.items() if value is not None}
    _require_keys(entry, required)
    return entry


def _require_keys(entry: Entry, keys: Sequence[str]) -> None:
    for key in keys:
        require(key in entry, f"the key {key!r} is missing")


def _items(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _names(given: Any, what: str) -> list[str]:
    return [] if given is None else [parse_name(name, what) for name in _items(given)]


def _variables(given: Any) -> dict[str, Entry]:
    variables: dict[str, Entry] = {}
    for number, item in enumerate(_items(given)):
        label = repr(item["name"]) if isinstance(item, Mapping) and "name" in item else number
        with located(f"variable {label}"):
            entry = _entry(item, _VAR_KEYS, required=("name",))
            require(parse_name(entry["name"], "name") not in variables, "it is declared twice")
            require(entry.get("persistable", 0) in (0, 1), "persistable must be true or false")
            variables[entry["name"]] = entry
    return variables


def _params_file(given: Any, program: Path | None) -> Path:
    name = parse_name(given, "params")
    if program is None:  # the caller's own dict
        return Path(name)
    with located("params"):
        file = program.parent / str(relative_path(name))
        require_in(program.parent, file, "Name it with --params.")
    return file


def _arrays_in(file: Path) -> dict[str, Array]:
    with located(file):
        require(file.is_file(), "there is no such file")
        if (kind := kind_of(file)) is not Kind.ARCHIVE:
            advice = None if kind is Kind.TENSORS else ADVICE.get(kind)
            raise Error(advice or "it is not an .npz file, as np.savez writes them")
    return read_npz(file)


def _weights(variables: dict[str, Entry], arrays: Entry, fed: list[str]) -> dict[str, Weight]:
    undeclared = {name: {"name": name} for name in arrays if name not in variables}
    weights = {}
    for name, entry in {**variables, **undeclared}.items():
        is_weight = entry.get("persistable", "value" in entry or name in arrays)
        with located(f"variable {name!r}"):
            require(is_weight or "value" not in entry, "it has a value, but is not persistable")
            if is_weight and name not in fed:
                weights[name] = Weight.of(_weight(entry, arrays))
    return weights


def _absent_weights(variables: dict[str, Entry], fed: list[str]) -> dict[str, Weight]:
    """Inline values are still read. The other weights are known by their declarations alone."""
    absent = {
        name: absent_weight(_shape(entry.get("shape", [])))
        for name, entry in variables.items()
        if entry.get("persistable") and "value" not in entry and name not in fed
    }
    others = {name: entry for name, entry in variables.items() if name not in absent}
    return _weights(others, {}, fed) | absent


def _weight(entry: Entry, arrays: Entry) -> Array:
    name = entry["name"]
    if name not in arrays and "value" not in entry:
        raise Error(
            'this weight has no "value", and no params file holds an array of its name.'
            + suggestion(name, arrays)
        )
    require(name not in arrays or "value" not in entry, 'it has a "value", and is in params too')
    require(not entry.get("lod_level"), "a weight with LoD is not supported")
    given = entry["value"] if "value" in entry else arrays[name]
    array = as_dtype(given, parse_dtype(entry.get("dtype") or _natural_dtype(given)))
    if "shape" not in entry:
        return array
    shape = _shape(entry["shape"])
    if "value" in entry and array.ndim <= 1 and _is_static(shape):
        sizes = tuple(map(int, shape))
        array = array.reshape(sizes) if array.size == math.prod(sizes) else array
    fits = len(shape) == array.ndim and all(
        not _is_static([dim]) or dim == size for dim, size in zip(shape, array.shape, strict=True)
    )
    require(fits, f"it is declared as {shape}, and its values have the shape {list(array.shape)}")
    return array


def _natural_dtype(given: Any) -> str:
    require(isinstance(given, np.ndarray), "the key 'dtype' is missing")
    return given.dtype.name


def _is_static(shape: Sequence[int | str]) -> bool:
    return all(isinstance(dim, int) and dim >= 0 for dim in shape)


def _shape(given: Any) -> list[int | str]:
    dims = _items(_to_json_types(given))
    require_at_most(len(dims), RANK, "dimensions")
    with located("shape"):
        return list(map(parse_dimension, dims))


def _feeds(names: list[str], variables: dict[str, Entry]) -> tuple[Feed, ...]:
    feeds: dict[str, Feed] = {}
    for name in names:
        if name not in variables:
            raise Error(f"feed: {name!r} is not in vars.{suggestion(name, variables)}")
        require(name not in feeds, f"feed: {name!r} is listed twice")
        with located(f"variable {name!r}"):
            entry = variables[name]
            _require_keys(entry, ("dtype", "shape"))
            shape, levels = _shape(entry["shape"]), entry.get("lod_level", 0)
            require(is_whole(levels) and levels >= 0, f"lod_level cannot be {levels!r}")
            feeds[name] = Feed.declared(name, parse_dtype(entry["dtype"]), shape, int(levels))
    return tuple(feeds.values())


def _drop_computed_feeds(feeds: tuple[Feed, ...], ops: list[SavedOp]) -> tuple[Feed, ...]:
    """A declared variable is not a feed if an op writes it before any op reads it."""
    is_written_first: dict[str, bool] = {}
    for op in ops:
        for slots, writes in ((op.inputs, False), (op.outputs or {}, True)):
            for name in (name for names in slots.values() for name in names):
                is_written_first.setdefault(name, writes)
    return tuple(feed for feed in feeds if not is_written_first.get(feed.name))


def _op(given: Any, place: str) -> SavedOp:
    has_type = isinstance(given, Mapping) and isinstance(given.get("type"), str)
    with located(f"{place} ({given['type']})" if has_type else place):
        entry = _entry(given, _OP_KEYS, required=("type",))
        attrs = {key: _to_json_types(value) for key, value in _mapping(entry, "attrs").items()}
        attrs = {key: value for key, value in attrs.items() if value is not None}
        inputs, outputs = _slots(entry, "inputs"), _slots(entry, "outputs")
        return SavedOp(parse_name(entry["type"], "type"), inputs, outputs or None, attrs, place)


def _mapping(entry: Entry, key: str) -> Entry:
    given = entry.get(key, {})
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        example = '{"groups": 2}' if key == "attrs" else '{"X": ["x"]}'
        raise Error(f"{key} must be an object, such as {example}")
    return given


def _slots(entry: Entry, key: str) -> dict[str, list[str]]:
    return {slot: _names(names, f"{key}: {slot}") for slot, names in _mapping(entry, key).items()}


def _to_json_types(given: Any) -> Any:
    """A dict from Python may hold tuples and NumPy's numbers, where a file has lists and floats."""
    if isinstance(given, np.ndarray | np.generic):
        return given.tolist()
    return [_to_json_types(item) for item in given] if isinstance(given, list | tuple) else given
