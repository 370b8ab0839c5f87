"""PIR, the JSON program of Paddle 3. Its op names and operand order are the canonical ones."""

from collections.abc import Mapping
from contextlib import suppress
from keyword import iskeyword
from pathlib import Path
from typing import Any

from paddleops.converter.base.dtypes import DType, parse_dtype
from paddleops.converter.base.errors import Error, located, printable, require
from paddleops.converter.base.unpacked import display_name
from paddleops.converter.formats.training import require_no_optimiser
from paddleops.converter.formats.weight_search import find_weights
from paddleops.converter.formats.weights import Declared
from paddleops.converter.program.ir import Block, Feed, Op, Origin, Program, Var, walk
from paddleops.converter.program.releases import PIR_RELEASES

_NEWEST = max(PIR_RELEASES)
_DTYPES = {
    "bool": "bool",
    "i8": "int8",
    "ui8": "uint8",
    "i16": "int16",
    "i32": "int32",
    "i64": "int64",
    "bf16": "bfloat16",
    "f16": "float16",
    "f32": "float32",
    "f64": "float64",
    "c64": "complex64",
    "c128": "complex128",
}
# An op whose name ends in "_" overwrites its first operand with its first result, but for these.
_OVERWRITTEN_OPERAND = {
    "array_pop": 0,
    "assign_out_": 1,
    "batch_norm_": None,
    "share_data_": None,
    "sync_batch_norm_": None,
}
_MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)

Json = Mapping[str, Any]


def is_pir(document: Any) -> bool:
    return isinstance(document, dict) and "base_code" in document


def read(document: Json, path: Path, params: Path | Json | None) -> Program:
    version = None
    with located(path):
        try:
            version = int(document["base_code"]["version"])
            source = f"{display_name(path)}{_newer_note(version)}"
            reader = _Reader(source)
            main = reader.block(document["program"]["regions"][0], "")
        except _MALFORMED as error:
            problem = f"it is not a well-formed PIR program ({error!r:.200})"
            raise Error(f"{problem}{_newer_note(version)}") from error
        require_no_optimiser(op.type for op in walk(main.ops))
        require(reader.fetches, "it is not an inference model: it has no outputs")
    fetches = tuple((name, var) for _, name, var in sorted(reader.fetches, key=lambda f: f[0]))
    read = {var.name for op in walk(main.ops) for var in op.reads}
    read |= {var.name for op in walk(main.ops) for block in op.blocks for var in block.results}
    read |= {var.name for _, var in fetches}
    weights, files = find_weights(reader.declared, read, path, params)
    release = PIR_RELEASES.get(version, PIR_RELEASES[_NEWEST if version > _NEWEST else 1])
    feeds, types = tuple(reader.feeds), reader.declared_type
    return Program(source, "PIR", release, feeds, weights, main.ops, fetches, (path, *files), types)


def _newer_note(version: int | None) -> str:
    is_newer = version is not None and version > _NEWEST
    return f" (PIR version {version}; the newest known is {_NEWEST})" if is_newer else ""


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        # A value's id gives its variable, or a list of them for a vector. Id 0 means absent.
        self._values: dict[int, Any] = {0: None}
        self._types: dict[str, Json] = {}
        self.feeds: list[Feed] = []
        self.declared: dict[str, Declared] = {}
        self.fetches: list[tuple[int, str, Var]] = []

    def declared_type(self, name: str) -> Feed | None:
        with suppress(*_MALFORMED):
            if self._types[name]["#"] == "0.t_dtensor":
                return Feed.declared(name, *_tensor_type(self._types[name]))
        return None

    def block(self, region: Json, prefix: str) -> Block:
        if not region["blocks"]:
            return Block((), (), ())
        (block,) = region["blocks"]
        params = tuple(self._define(arg["#"], arg["TT"]) for arg in block["args"])
        ops, results = [], ()
        for number, entry in enumerate(block["ops"]):
            if entry["#"] == "2.yield":
                results = tuple(self._operands(entry))
            elif not self._declare(entry):
                ops.append(self._op(entry, f"{prefix}{number}"))
        return Block(params, tuple(ops), results)

    def _declare(self, entry: Json) -> bool:
        """Take in an op that only names or regroups values. False for any other."""
        if entry["#"] == "p":
            self._parameter(entry["A"][3], entry["O"])
            return True
        attrs, operands = _attributes(entry), self._operands(entry)
        match entry["#"]:
            case "0.parameter":
                self._parameter(attrs["parameter_name"], entry["O"][0])
            case "1.data" | "1.feed":
                (result,) = entry["O"]
                dtype, shape = _tensor_type(result["TT"])
                self.feeds.append(Feed.declared(str(attrs["name"]), dtype, shape))
                self._values[result["%"]] = Var(str(attrs["name"]))
            case "1.fetch":
                self.fetches.append((int(attrs["col"]), str(attrs["name"]), operands[0]))
            case "0.shadow_output":
                pass
            case "0.combine":
                self._values[entry["O"][0]["%"]] = operands
            case "0.split":
                self._values.update(zip((out["%"] for out in entry["O"]), operands[0], strict=True))
            case "0.slice":
                self._values[entry["O"][0]["%"]] = operands[0][attrs["index"]]
            case _:
                return False
        return True

    def _parameter(self, name: str, result: Json) -> None:
        # An RNN's dropout state is a parameter that no file holds.
        is_saved = not name.endswith("__non_persistable")
        self._values[result["%"]] = Var(name) if is_saved else None
        if is_saved:
            self.declared[name] = Declared(_tensor_type(result["TT"])[1])

    def _op(self, entry: Json, number: str) -> Op:
        name = printable(entry["#"].rpartition(".")[2])
        operands = self._operands(entry)
        regions = enumerate(entry.get("regions", []))
        blocks = tuple(self.block(region, f"{number}.{index}.") for index, region in regions)
        results = [self._define(result["%"], result["TT"]) for result in entry["O"]]
        overwritten = _OVERWRITTEN_OPERAND.get(name, 0 if name.endswith("_") else None)
        if overwritten is not None:
            results[0] = self._values[entry["O"][0]["%"]] = operands[overwritten]
        targets = tuple(tuple(r) if isinstance(r, list) else (r,) if r else () for r in results)
        origin = Origin(f"{self._source}, op {number}", name)
        attrs = _attributes(entry)
        match name:
            case "if":
                operands, attrs = [], {"cond": operands[0]}
            case "while":
                operands, attrs = [], {"cond": operands[0], "state": operands[1:]}
            case "pylayer":  # its block reads the operands itself
                operands, attrs = [], {}
            case "select_input":
                operands, attrs = [], {"mask": operands[0], "x": operands[1:]}
            case "rms_norm" if "begin_norm_axis" in attrs:  # Paddle 3.3 gave the name to another op
                name = "fused_rms_norm_quant"
            case "full" if _is_unbound(entry, attrs):
                name, attrs = "unassigned", {}
        return Op(name.removesuffix("_"), tuple(operands), attrs, targets, origin, blocks)

    def _operands(self, entry: Json) -> list[Any]:
        return [self._values[operand["%"]] for operand in entry["I"]]

    def _define(self, value_id: int, value_type: Json) -> Any:
        if value_id == 0:
            return None
        if value_type["#"] == "0.t_vec":
            types = {f"%{value_id}.{i}": item for i, item in enumerate(value_type["D"])}
            self._values[value_id] = list(map(Var, types))
        else:
            types = {f"%{value_id}": value_type}
            self._values[value_id] = Var(f"%{value_id}")
        self._types |= types
        return self._values[value_id]


def _is_unbound(entry: Json, attrs: Json) -> bool:
    """A variable that a loop first binds starts as a 0-D zero, declared with its later type."""
    declared = entry["O"][0]["TT"]
    return attrs["shape"] == [] and (declared["#"] != "0.t_dtensor" or declared["D"][1] != [])


def _tensor_type(value_type: Json) -> tuple[DType, tuple[int, ...]]:
    element, shape, *_ = value_type["D"]
    name = element["#"].removeprefix("0.t_")
    return parse_dtype(_DTYPES.get(name, name)), tuple(map(int, shape))


def _attributes(entry: Json) -> dict[str, Any]:
    return {_parameter_name(item["N"]): _attribute(item["AT"]) for item in entry["A"]}


def _parameter_name(name: str) -> str:
    """An attribute such as `lambda` binds to the parameter `lambda_`."""
    return f"{name}_" if iskeyword(name) else name


def _attribute(attribute: Json) -> Any:
    if "VD" in attribute:  # JSON has no NaN or infinity
        return float(attribute["VD"])
    data = attribute.get("D")
    match attribute["#"].partition(".a_")[2]:
        case "array":
            return [_attribute(item) for item in data or []]
        case "c64" | "c128":
            return complex(*attribute["D"])
        case "scalar":
            parts = attribute["D"][1:]
            return parts[0] if len(parts) == 1 else complex(*parts)
    return data
