"""Greedy non-maximum suppression."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell

_BBOXES = {"BBoxes": "bboxes"}


def lod_unless_counted(draft: Draft) -> None:
    """Where the op also gives each image's count, its LoD would only be one more output."""
    has_counts = bool(draft.results[2])
    draft.kwargs["with_lod"] = draft.earlier.get("has_lod", False) and not has_counts


spell("nms", outputs="KeepBoxesIdxs", rename={"Boxes": "x", "iou_threshold": "threshold"})
spell(
    "multiclass_nms",
    "multiclass_nms3",
    rename=_BBOXES,
    defaults={"with_lod": True},
    rewrite=lambda draft: draft.after("mark_no_detections"),
)
spell(
    "multiclass_nms2",
    "multiclass_nms3",
    outputs="Out Index",
    rename=_BBOXES,
    defaults={"with_lod": True},
)
spell("multiclass_nms3", outputs="Out Index NmsRoisNum", rename=_BBOXES, rewrite=lod_unless_counted)
spell("retinanet_detection_output", rename=_BBOXES)
