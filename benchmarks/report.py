"""The saved results, and the table and chart of `docs/benchmarks.md` that are made from them."""

import json
import math
import os
import platform
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rows import Ratio, Row

DOCS = Path(__file__).parent.parent / "docs"
RESULTS = DOCS / "benchmarks.json"
PAGE = DOCS / "benchmarks.md"
CHART = DOCS / "benchmarks.svg"
_GENERATED = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)
# The chart's layout, in pixels. Its scale is logarithmic.
_WIDTH, _LINE, _PARITY, _PER_DOUBLING, _MOST_DOUBLINGS = 760, 17, 530, 44, 4


def shown(amount: float, unit: str) -> str:
    match unit:
        case "seconds":
            return f"{amount:.2f} s" if amount >= 1 else f"{amount * 1e3:.3g} ms"
        case "bytes":
            return f"{amount / 1e6:,.0f} MB"
    return f"{amount:,.0f}"


def cells(ratio: Ratio) -> list[str]:
    theirs = shown(ratio.theirs, ratio.unit) + (f" ({ratio.peer})" if ratio.peer else "")
    ours = shown(ratio.ours, ratio.unit)
    return [ratio.workload, ours, theirs, f"{ratio.value:.2f}"]


def publish(rows: Mapping[str, Row], name: str, ratios: Sequence[Ratio]) -> None:
    """Replace one row's results. The other rows keep those of their last run."""
    saved = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    saved[name] = {"machine": _machine(), "ratios": [asdict(ratio) for ratio in ratios]}
    saved = {key: saved[key] for key in rows if key in saved}
    RESULTS.write_text(json.dumps(saved, indent=1) + "\n")
    _write_page(rows, saved)


def _write_page(rows: Mapping[str, Row], saved: Mapping[str, Any]) -> None:
    results = {name: [Ratio(**r) for r in entry["ratios"]] for name, entry in saved.items()}
    text = f"{_table(results, rows)}\n{_machines(saved)}"
    PAGE.write_text(_GENERATED.sub(lambda _: text, PAGE.read_text()))
    CHART.write_text(_chart(results, rows))


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = found[1] if found else platform.machine()
    software = f"Python {platform.python_version()} and ONNX Runtime {version('onnxruntime')}"
    return f"{os.cpu_count()} cores of {processor}, with {software}"


def _machines(saved: Mapping[str, Any]) -> str:
    names_by_machine: dict[str, list[str]] = {}
    for name, entry in saved.items():
        names_by_machine.setdefault(entry["machine"], []).append(f"`{name}`")
    return "".join(
        f"- Measured on {machine}: {', '.join(names)}.\n"
        for machine, names in names_by_machine.items()
    )


def _table(results: Mapping[str, Sequence[Ratio]], rows: Mapping[str, Row]) -> str:
    lines = [["Workload", "paddleops", "Peer", "Ratio"], ["---"] * 4]
    for name, ratios in results.items():
        lines.append([f"**{rows[name].title}** (`{name}`)", "", f"**{rows[name].against}**", ""])
        lines += map(cells, ratios)
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _chart(results: Mapping[str, Sequence[Ratio]], rows: Mapping[str, Row]) -> str:
    marks, y = [], 2 * _LINE
    for name, ratios in results.items():
        row = rows[name]
        y += _LINE
        marks.append(_text(8, y, f"{row.title}, against {row.against}", 'font-weight="bold"'))
        for ratio in ratios:
            y += _LINE
            marks += _bar(ratio, y)
        y += _LINE // 2
    axis = [_text(8, _LINE, "Our cost over the peer's: left is better.")]
    for doublings in range(-_MOST_DOUBLINGS, _MOST_DOUBLINGS + 1, 2):
        x, label = _position(2.0**doublings), f"{'1/' * (doublings < 0)}{2 ** abs(doublings)}"
        axis.append(f'<path d="M{x} {2 * _LINE + 4}V{y}" stroke="#d0d7de"/>')
        axis.append(_text(x, 2 * _LINE, label, 'text-anchor="middle"'))
    size = f'width="{_WIDTH}" height="{y + _LINE}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *axis, *marks, "</svg>\n"])


def _bar(ratio: Ratio, y: int) -> list[str]:
    colour = "#2a78b8" if ratio.value <= 1 else "#d9730d"
    end = _position(ratio.value)
    return [
        _text(20, y, ratio.workload),
        f'<path d="M{_PARITY} {y - 4}H{end}" stroke="{colour}" stroke-width="10"/>',
        _text(_WIDTH - 8, y, f"{ratio.value:.2f}", 'text-anchor="end"'),
    ]


def _position(ratio: float) -> int:
    doublings = max(-_MOST_DOUBLINGS, min(math.log2(ratio), _MOST_DOUBLINGS))
    return round(_PARITY + doublings * _PER_DOUBLING)


def _text(x: int, y: int, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>'
