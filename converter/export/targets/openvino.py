"""OpenVINO, on a CPU."""

from dataclasses import replace

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.export.targets import portable
from paddleops.converter.graph.rule import Rules
from paddleops.converter.graph.traced import Traced, subgraphs
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.scan_to_loop import scan_as_loop
from paddleops.converter.passes.sequences import pack_sequences
from paddleops.converter.passes.stable_top_k import stabilize_top_k
from paddleops.converter.workarounds import openvino, ort_dtypes
from paddleops.converter.workarounds.openvino_shapes import suit_shape_inference

_USE_DEFAULT = "Use ONNX Runtime, without --target."
# Elsewhere a large integer is a bound, and serves as well once it is cut to 32 bits.
_NEED_EVERY_BIT = (
    "Add",
    "Sub",
    "Mul",
    "Div",
    "Mod",
    "Pow",
    "Gather",
    "ScatterElements",
    "ScatterND",
)


def _obstacle(node: Node) -> str | None:
    if _has_open_rank(node):
        return (
            "the rank of its result is known only at run time. "
            "Fix the sizes that decide it with --input-shape, or end before it with --outputs."
        )
    if _needs_64_bits(node):
        return f"it needs 64-bit integers, and OpenVINO computes them in 32 bits. {_USE_DEFAULT}"
    return None


def _has_open_rank(node: Node) -> bool:
    if node.op_type in ("Reshape", "Expand"):
        return node.operands[1].static_shape is None
    bodies = subgraphs(node)
    if any(x.dims is None for body in bodies for x in (*body.inputs, *body.outputs)):
        return True
    return len({tuple(x.rank for x in body.outputs) for body in bodies}) > 1


def _needs_64_bits(node: Node) -> bool:
    if node.op_type == "Expand":  # the dtype's own limits only stand for infinities
        numbers = _wide_numbers(node.operands[0])
        return not numbers <= {np.iinfo(INT64).min, np.iinfo(INT64).max}
    is_exact = node.op_type in _NEED_EVERY_BIT or node.op_type.startswith("Bit")
    return is_exact and any(x.dtype == np.uint64 or _wide_numbers(x) for x in node.operands)


def _wide_numbers(x: Value) -> set[int]:
    if x.dtype != INT64 or (numbers := x.constant) is None:
        return set()
    return set(numbers[numbers != numbers.astype(np.int32)].tolist())


def _require_narrow_outputs(traced: Traced) -> Traced:
    for name, x in traced.outputs.items():
        place = f"{x.node.origin}: " if x.node.origin else ""
        require(
            x.dtype != FLOAT64 and not _wide_numbers(x),
            f"{place}--target openvino cannot take it: the output {name!r} is {x.dtype}, "
            f"and OpenVINO computes that in 32 bits. {_USE_DEFAULT}",
        )
    return traced


TARGET = replace(
    portable.TARGET,
    name="openvino",
    # Its DFT takes only float32, in which it is exact enough.
    workarounds=Rules(r for r in portable.TARGET.workarounds if r is not ort_dtypes.widen_dft),
    index_checks=True,  # its Gather gives 0 for a bad index
    stable_top_k=True,  # by a pass
    rnn_lengths=False,
    lstm_peepholes=False,
    sequences=False,
    float64=False,
    int64=False,
    obstacle=_obstacle,
    passes={**portable.TARGET.passes, "narrow_outputs": _require_narrow_outputs},
    last_passes={
        "pack_sequences": pack_sequences,
        "openvino_operators": Rules.of(openvino),
        "scan_to_loop": Rules([scan_as_loop]),
        "stable_top_k": stabilize_top_k,
        "openvino_shapes": suit_shape_inference,
    },
)
