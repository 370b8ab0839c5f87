"""Greedy non-maximum suppression."""

from paddleops.converter.fluid.spelling import spell

_BBOXES = {"BBoxes": "bboxes"}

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
spell("multiclass_nms3", outputs="Out Index NmsRoisNum", rename=_BBOXES)
spell("retinanet_detection_output", rename=_BBOXES)
