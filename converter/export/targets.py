"""The targets: what each can run, its workarounds, and its passes in order."""

from dataclasses import replace

from paddleops.converter import workarounds
from paddleops.converter.base.errors import require
from paddleops.converter.graph.target import OPSET, Pass, Target
from paddleops.converter.passes.fp16 import convert_to_fp16
from paddleops.converter.passes.int8 import EXACT_KERNELS, FLOAT_KERNELS
from paddleops.converter.passes.opsets import OPSETS, convert_opset
from paddleops.converter.passes.optimize import FOLD_AFFINE, MERGE_LAYOUT

_ONNX_RUNTIME = Target(workarounds.ONNX_RUNTIME)
# What OpenVINO, OpenCV and TensorRT take as well.
_PORTABLE = Target(
    workarounds.PORTABLE,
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
    target = _PORTABLE if portable else _ONNX_RUNTIME
    passes: dict[str, Pass | None] = {
        "merge_layout": MERGE_LAYOUT if optimize else None,
        "fold_affine": FOLD_AFFINE if optimize else None,
        # `emit` has applied them once, but a rewrite may have formed one of their patterns anew.
        "workarounds": target.workarounds,
        "int8_exact_kernels": EXACT_KERNELS,
        "int8_float_kernels": None if target.uint8 else FLOAT_KERNELS,
        "crash_checks": workarounds.CRASH_CHECKS,
        "fp16": convert_to_fp16 if fp16 else None,
        "opset": convert_opset,
    }
    chosen = {name: each for name, each in passes.items() if each is not None}
    return replace(target, opset=opset, passes=chosen)


ONNX_RUNTIME = target_for()
PORTABLE = target_for(portable=True)
