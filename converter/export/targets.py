"""The targets, each with its list of passes."""

from dataclasses import replace

from paddleops.converter.base.errors import require
from paddleops.converter.graph.target import OPSET, Target
from paddleops.converter.passes.fp16 import halved
from paddleops.converter.passes.int8.signed_products import with_float_products
from paddleops.converter.passes.int8.zero_points import with_own_zero_points
from paddleops.converter.passes.opsets import OPSETS, adapted
from paddleops.converter.passes.optimize import rewritten
from paddleops.converter.workarounds.ort_crashes import with_empty_checks

_OTHER_RUNTIMES = Target(
    custom_nodes=False,
    cheap_control_flow=False,
    computed_parameters=False,
    index_checks=False,
    stable_top_k=False,
    uint8=False,
    largest_fold=1 << 22,
)


def target_for(
    *, opset: int = OPSET, portable: bool = False, fp16: bool = False, optimize: bool = True
) -> Target:
    require(opset in OPSETS, f"the opset must be from {OPSETS[0]} to {OPSETS[-1]}, not {opset!r}")
    passes = {"optimize": rewritten} if optimize else {}
    passes["empty_checks"] = with_empty_checks
    if fp16:
        passes["fp16"] = halved
    if portable:
        passes |= {"float_products": with_float_products, "zero_points": with_own_zero_points}
    passes["opset"] = adapted
    return replace(_OTHER_RUNTIMES if portable else Target(), opset=opset, passes=passes)


ONNX_RUNTIME = target_for()
PORTABLE = target_for(portable=True)
