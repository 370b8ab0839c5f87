"""Pooling the regions of a feature map to one size."""

from paddleops.converter.errors import require
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell

_SLOTS = {"ROIs": "boxes", "RoisNum": "boxes_num"}


def _offsets_as_counts(draft: Draft) -> None:
    """Paddle 1.8 takes offsets in RoisLod, where later releases take counts."""
    if offsets := draft.kwargs.pop("rois_lod", None):
        draft.kwargs["boxes_num"] = draft.before("lengths_from_offsets", offsets=offsets)


def _roi_align(draft: Draft) -> None:
    """Paddle 2.1.0 made every box at least one cell wide and high, aligned or not."""
    _offsets_as_counts(draft)
    if draft.earlier.get("widens_aligned_boxes") and draft.kwargs.get("aligned"):
        boxes, scale = draft.kwargs.get("boxes"), draft.kwargs.get("spatial_scale", 1.0)
        require(scale > 0, f"spatial_scale must be positive, not {scale}")
        near = draft.before("slice", x=boxes, axes=[1], starts=[0], ends=[2])
        far = draft.before("slice", x=boxes, axes=[1], starts=[2], ends=[4])
        far = draft.before("maximum", x=far, y=draft.before("scale", x=near, bias=1 / scale))
        draft.kwargs["boxes"] = draft.before("concat", x=[near, far], axis=1)


spell("roi_align", rename=_SLOTS, rewrite=_roi_align)
spell("roi_pool", training_outputs="Argmax", rename=_SLOTS, rewrite=_offsets_as_counts)
spell("psroi_pool", rename=_SLOTS)
