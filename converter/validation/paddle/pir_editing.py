"""Give a PIR document other inputs and outputs, so that Paddle can run an edited model."""

from collections.abc import Iterator, Sequence
from typing import Any

from paddleops.converter.base.errors import require
from paddleops.converter.program.ir import Feed, Var

Json = dict[str, Any]

_INPUTS = ("1.data", "1.feed")


def cut(document: Json, feeds: Sequence[Feed], outputs: Sequence[Var]) -> None:
    """Cut the main block, in place. Parameters stay, since their file holds them all."""
    block = _main_block(document)
    values = _values_by_name(block["ops"])
    for var in (*(feed.var for feed in feeds), *outputs):
        require(var.name in values, f"Paddle has no value {var.name!r} to cut the program at")
    unused_id = 1 + max(result["%"] for op in _walk(block["ops"]) for result in _results(op))
    fetches = [
        _fetch(column, values[var.name], unused_id + column) for column, var in enumerate(outputs)
    ]

    fed = {values[feed.var.name]["%"] for feed in feeds}
    needed, kept = {values[var.name]["%"] for var in outputs}, []
    for op in reversed(block["ops"]):
        writes = {result["%"] for result in _results(op)}
        # An op whose name ends in "_" overwrites an operand, and may do so inside a loop.
        writes |= {x["%"] for inner in _walk([op]) if inner["#"].endswith("_") for x in inner["I"]}
        is_parameter = _name_of(op) is not None and op["#"] not in _INPUTS
        if (is_parameter and not writes & fed) or writes & (needed - fed):
            kept.append(op)
            needed |= {x["%"] for inner in _walk([op]) for x in inner.get("I", [])}
    block["ops"] = [*(_data(feed, values[feed.var.name]) for feed in feeds), *kept[::-1], *fetches]


def redeclare(document: Json, feeds: Sequence[Feed]) -> None:
    """Set free each input size that the model does not keep: Paddle checks what it is fed."""
    shapes = {feed.var.name: feed.shape for feed in feeds}
    for op in _main_block(document)["ops"]:
        if op["#"] in _INPUTS:
            declared = op["O"][0]["TT"]["D"]
            pairs = zip(declared[1], shapes[str(_name_of(op))], strict=True)
            declared[1] = [old if old == new else -1 for old, new in pairs]
            for attribute in op["A"]:
                if attribute["N"] == "shape":
                    attribute["AT"]["D"] = declared[1]


def _main_block(document: Json) -> Json:
    return document["program"]["regions"][0]["blocks"][0]


def _walk(ops: Sequence[Json]) -> Iterator[Json]:
    for op in ops:
        yield op
        for region in op.get("regions", []):
            for block in region["blocks"]:
                yield from _walk(block["ops"])


def _results(op: Json) -> list[Json]:
    return [op["O"]] if op["#"] == "p" else op["O"]


def _name_of(op: Json) -> str | None:
    """The name of an input or a parameter."""
    if op["#"] == "p":
        return op["A"][3]
    if op["#"] not in (*_INPUTS, "0.parameter"):
        return None
    return next(item["AT"]["D"] for item in op["A"] if item["N"] in ("name", "parameter_name"))


def _values_by_name(ops: Sequence[Json]) -> dict[str, Json]:
    """Each result, under the name that the reader gives it."""
    values = {}
    for op in ops:
        for position, result in enumerate(_results(op)):
            name = _name_of(op) or f"%{result['%']}"
            values[f"%{op['I'][0]['%']}.{position}" if op["#"] == "0.split" else name] = result
    return values


def _attribute(name: str, kind: str, value: Any) -> Json:
    return {"N": name, "AT": {"#": kind, "D": value}}


def _flag(name: str) -> Json:
    return _attribute(name, "0.a_array", [{"#": "0.a_bool", "D": True}])


def _data(feed: Feed, value: Json) -> Json:
    attributes = [
        _attribute("name", "0.a_str", feed.var.name),
        _attribute("shape", "1.a_intarray", value["TT"]["D"][1]),
        _attribute("dtype", "1.a_dtype", feed.dtype.name),
        _attribute("place", "1.a_place", [0, 0, ""]),
    ]
    return {"#": "1.data", "A": attributes, "I": [], "O": [value], "OA": [_flag("stop_gradient")]}


def _fetch(column: int, value: Json, result_id: int) -> Json:
    return {
        "#": "1.fetch",
        "A": [_attribute("name", "0.a_str", f"cut{column}"), _attribute("col", "0.a_i32", column)],
        "I": [{"%": value["%"]}],
        "O": [{"%": result_id, "TT": value["TT"]}],
        "OA": [_flag("persistable"), _flag("stop_gradient")],
    }
