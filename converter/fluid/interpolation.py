"""Resizing. Before `_v2`, one scale served every axis, and only to find the output's size."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell

_RENAME = {"Scale": "scale_tensor", "SizeTensor": "size_tensor"}


def _first_version(draft: Draft) -> None:
    draft.kwargs["scale_sets_step"] = not draft.earlier.get("scale_sets_size_only")
    scale = draft.kwargs.get("scale")
    if isinstance(scale, int | float) and scale <= 0:
        del draft.kwargs["scale"]


for _method in ("nearest", "linear", "bilinear", "trilinear", "bicubic"):
    spell(f"{_method}_interp", rename=_RENAME, rewrite=_first_version)
    spell(f"{_method}_interp_v2", f"{_method}_interp", rename=_RENAME)
spell("interp_antialias", outputs="output")
