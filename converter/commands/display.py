"""Results as the commands print them. Text from a model is never read as markup."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from paddleops.converter.base.errors import listed, printable
from paddleops.converter.program.ir import describe_tensor

if TYPE_CHECKING:
    from paddleops.converter.commands.batch import Outcome
    from paddleops.converter.validation.report import Culprit, Report

_VERDICT_STYLES = {"ok": "green", "not judged": "yellow", "mismatch": "bold red"}
_UNLIMITED_WIDTH = 1000
_LONGEST_VALUE = 200


def show_report(report: "Report") -> None:
    _table(
        ["output", "dtype", "shapes", "range", "largest error", "tolerance", "verdict"],
        (
            [
                row.name,
                row.dtype,
                " ".join(str(list(shape)) for shape in row.shapes),
                "none" if row.low is None else f"{row.low:.4g} to {row.high:.4g}",
                f"{row.error:.2g}",
                f"{row.tolerance:.2g}",
                Text(row.verdict, _VERDICT_STYLES[row.verdict]),
            ]
            for row in report.rows
        ),
    )
    _say(*(f"{row.name}: {row.detail}" for row in report.rows if row.detail))
    if report.culprit:
        _show_culprit(report.culprit)
    _say(*(f"Note: {note}" for note in report.notes))
    runs = f"{report.runs} runs with {' and as many with '.join(report.ways)}"
    standard = f"Paddle {report.paddle}" if report.paddle else "the reference"
    if report.ok:
        _say(f"OK: the model matches {standard} ({runs}).")
    elif any(row.verdict == "mismatch" for row in report.rows):
        _say(f"MISMATCH: the model differs from {standard} ({runs}).")
    else:
        names = listed([row.name for row in report.rows if not row.ok])
        _say(f"NOT JUDGED: {names} could not be compared with {standard} ({runs}).")


def _show_culprit(culprit: "Culprit") -> None:
    attributes = ", ".join(f"{name} = {value!r:.80}" for name, value in culprit.attributes.items())
    margin = f" (error {culprit.error:.2g}, tolerance {culprit.tolerance:.2g})"
    _say(
        "",
        f"The first op that differs is {culprit.place} ({culprit.type}).",
        *(f"  reads {name}: {described}" for name, described in culprit.operands.items()),
        f"  attributes: {attributes or 'none'}",
        f"  writes {culprit.variable}: {culprit.detail}{margin if culprit.error else ''}",
        *(f"  or else {other}, whose results the model lacks" for other in culprit.merged_with),
    )
    if culprit.saved:
        outcome = "shows the fault" if culprit.reproduces else "converts rightly by itself"
        _say(f"It is saved as {culprit.saved}, with inputs.npz, and {outcome}.")
    _say("")


def show_summary(summary: Mapping[str, Any]) -> None:
    if summary["format"] == "ONNX":
        _show_onnx(summary)
        return
    weights = summary["weights"]
    size = "not found" if weights["bytes"] is None else f"{weights['bytes'] / 1e6:.1f} MB"
    _say(
        f"{summary['source']}: {summary['format']}, {sum(summary['ops'].values())} ops, "
        f"{weights['tensors']} weights ({size})",
        "",
    )
    _show_interface(summary)
    if weights["bytes"] is None:
        _say("Without weights, types are as the file declares them. Those may be wrong.")
    _say("")
    counts = summary["ops"].items()
    _table(
        ["op", "count", ""],
        ([op, str(n), "unsupported" if op in summary["unsupported"] else ""] for op, n in counts),
    )
    if "variables" in summary:
        _say("")
        _table(
            ["variable", "from", "type"],
            ([x["name"], x["op"], _type(x)] for x in summary["variables"]),
        )
    if summary["refusal"]:
        _say("", "It cannot be converted:", *summary["refusal"].split("\n"))
    else:
        _say("", "Once converted to model.onnx, it runs so:", "", *summary["example"].split("\n"))


def _show_interface(summary: Mapping[str, Any]) -> None:
    tensors = [(role, x) for role in ("input", "output") for x in summary[f"{role}s"]]
    _table(["", "name", "type"], ([role, x["name"], _type(x)] for role, x in tensors))


def _show_onnx(summary: Mapping[str, Any]) -> None:
    opsets = ", ".join(f"{domain} {version}" for domain, version in summary["opsets"].items())
    _say(
        f"{summary['source']}: ONNX, {sum(summary['ops'].values())} nodes, "
        f"{_size(summary['bytes'])}, written by {summary['producer'] or 'an unknown tool'}",
        f"Opsets: {opsets} (IR version {summary['ir_version']})",
        *(f"External data: {file}" for file in summary["external_data"]),
        "",
    )
    _show_interface(summary)
    _say("")
    _table(["op", "count"], ([op, str(count)] for op, count in summary["ops"].items()))
    if summary["metadata"]:
        _say("")
        _table(["metadata", "value"], ([k, _shorten(v)] for k, v in summary["metadata"].items()))


def _shorten(text: str) -> str:
    if len(text) <= _LONGEST_VALUE:
        return text
    return f"{text[:_LONGEST_VALUE]}... ({len(text)} characters; --json has all)"


def show_timings(timings: Mapping[str, Any]) -> None:
    rows = timings["rows"]
    _table(
        ["model", "size", "load", "median", "95th percentile", "speed-up", "runs"],
        (
            [
                row["name"],
                _size(row["bytes"]),
                *(_milliseconds(row[key]) for key in ("load_ms", "median_ms", "p95_ms")),
                f"{rows[0]['median_ms'] / row['median_ms']:.2f}x",
                str(row["runs"]),
            ]
            for row in rows
        ),
    )
    shapes = ", ".join(f"{name} {shape}" for name, shape in timings["inputs"].items())
    threads = timings["threads"]
    _say(
        f"{timings['provider']}, {threads} thread{'s' * (threads > 1)}. Inputs: {shapes or 'none'}"
    )
    if shapes and timings["inputs_are_made_up"]:
        _say("The inputs are made up. To choose them, give --input-shape or --feed.")


def _milliseconds(count: float) -> str:
    return f"{count:.3g} ms" if count < 100 else f"{count:.0f} ms"


def _size(count: int) -> str:
    return f"{count / 1e3:.1f} kB" if count < 1e6 else f"{count / 1e6:.1f} MB"


def show_outcomes(outcomes: Sequence["Outcome"], were_validated: bool) -> None:
    done = Text("validated" if were_validated else "converted", "green")
    _table(
        ["model", "result", "output, or why there is none"],
        (
            [x.model, done, str(x.output)]
            if x.output
            else [x.model, Text("failed", "bold red"), " ".join(x.problem.split("\n"))]
            for x in outcomes
        ),
    )
    failed = sum(not outcome.output for outcome in outcomes)
    _say(f"{len(outcomes) - failed} converted, {failed} failed.")


def show_placement(placement: Mapping[str, Any]) -> None:
    nodes = placement["on_cpu"]
    if nodes:
        _table(["node", "op", "why"], ([x["node"], x["op"], x["reason"]] for x in nodes))
    _say(
        f"{len(nodes)} of {placement['nodes']} nodes would fall back to the CPU, "
        f"by the kernels of {placement['judged_by']}."
    )


def show_ops(ops: Mapping[str, Sequence[str]]) -> None:
    _table(
        ["op", "in Paddle 1.x, 2.x and program.json"],
        ([op, " ".join(old)] for op, old in ops.items()),
    )


def show_arrays(arrays: Mapping[str, Any]) -> None:
    _table(["output", "type"], ([n, describe_tensor(x.dtype, x.shape)] for n, x in arrays.items()))


def _type(tensor: Mapping[str, Any]) -> str:
    if tensor["dtype"] is None:
        return "unknown"
    if tensor["shape"] is None:
        return tensor["dtype"]
    return describe_tensor(tensor["dtype"], tensor["shape"], tensor.get("lod_level", 0))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in row))
    console = Console()
    console.width = console.width if console.is_terminal else _UNLIMITED_WIDTH
    console.print(table)


def _say(*lines: str) -> None:
    for line in lines:
        Console().print(Text(printable(line)), soft_wrap=True)
