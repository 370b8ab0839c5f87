"""Pooling the regions of a feature map to one size."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell

_SLOTS = {"ROIs": "boxes", "RoisNum": "boxes_num"}


def _offsets_as_counts(draft: Draft) -> None:
    """Paddle 1.8 takes offsets in RoisLod, where later releases take counts."""
    if offsets := draft.kwargs.pop("rois_lod", None):
        draft.kwargs["boxes_num"] = draft.before("lengths_from_offsets", offsets=offsets)


spell("roi_align", rename=_SLOTS, rewrite=_offsets_as_counts)
spell("roi_pool", training_outputs="Argmax", rename=_SLOTS, rewrite=_offsets_as_counts)
spell("psroi_pool", rename=_SLOTS)
