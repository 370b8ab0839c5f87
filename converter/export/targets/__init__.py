"""The targets by name, and the passes of each in order."""

from dataclasses import replace

from paddleops.converter import workarounds
from paddleops.converter.base.errors import require, suggestion
from paddleops.converter.export.targets import cuda, opencv, openvino, portable, tensorrt
from paddleops.converter.graph.target import OPSET, Pass, Target
from paddleops.converter.passes.fp16 import convert_to_fp16
from paddleops.converter.passes.fusions import fusions_for
from paddleops.converter.passes.int8 import int8_passes
from paddleops.converter.passes.opsets import OPSETS, convert_opset
from paddleops.converter.passes.optimize import FOLD_AFFINE, MERGE_LAYOUT, REGROUP_CONVS
from paddleops.converter.passes.refusals import require_runnable

_DEFAULT = Target(
    "onnxruntime",
    workarounds.CPU_AND_CUDA,
    stable_top_k=False,
    pool_indices=False,
    packs_folded_weights=True,
    fast_grouped_conv_transpose=True,
    integer_kernels=True,
)
_PORTABLE = portable.TARGET
_NAMED = (_DEFAULT, cuda.TARGET, tensorrt.TARGET, openvino.TARGET, opencv.TARGET)
TARGETS = {target.name: target for target in _NAMED}


def target_for(
    *,
    target: str | None = None,
    portable: bool = False,
    opset: int = OPSET,
    fp16: bool = False,
    optimize: bool = True,
    quantize: "Pass | None" = None,
) -> Target:
    require(opset in OPSETS, f"the opset must be from {OPSETS[0]} to {OPSETS[-1]}, not {opset!r}")
    require(target is None or not portable, "give either --target or --portable, not both")
    base = _PORTABLE if portable else _DEFAULT if target is None else _named(target)
    passes: dict[str, Pass | None] = {
        "merge_layout": MERGE_LAYOUT if optimize else None,
        "fold_affine": FOLD_AFFINE if optimize else None,
        "regroup_convs": REGROUP_CONVS if optimize and not base.on_gpu else None,
        **base.passes,
        # `emit` has applied them once, but a rewrite may have formed one of their patterns anew.
        "workarounds": base.workarounds,
        **int8_passes(base, opset, quantize),
        "fuse_layers": fusions_for(opset) if optimize and base.fused_layers else None,
        "crash_checks": workarounds.CRASH_CHECKS,
        "fp16": convert_to_fp16 if fp16 else None,
        **base.last_passes,
        "opset": convert_opset,
        "refusals": require_runnable if base.obstacle else None,
    }
    chosen = {name: each for name, each in passes.items() if each is not None}
    return replace(base, opset=opset, optimize=optimize, passes=chosen)


def _named(given: object) -> Target:
    name = str(given).lower()
    hint = " Use --portable." if name == _PORTABLE.name else suggestion(name, TARGETS)
    require(
        name in TARGETS, f"the target must be one of {', '.join(TARGETS)}, not {given!r}.{hint}"
    )
    return TARGETS[name]


ONNX_RUNTIME = target_for()
PORTABLE = target_for(portable=True)
