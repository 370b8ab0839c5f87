"""Anchors, boxes, proposals and NMS."""

from paddleops.converter.base.errors import require
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def lod_unless_counted(draft: Draft) -> None:
    """Where the op also gives each image's count, its LoD would only be one more output."""
    has_counts = bool(draft.results[2])
    draft.kwargs["with_lod"] = draft.earlier.get("has_lod", False) and not has_counts


spell("anchor_generator", outputs="Anchors Variances", rename={"Input": "x"})

spell("box_clip polygon_box_transform", outputs="Output")
spell("box_coder", outputs="OutputBox")
spell("box_decoder_and_assign", outputs="DecodeBox OutputAssignBox")
spell("iou_similarity")

spell(
    "matrix_nms",
    outputs="Out Index RoisNum",
    rename={"BBoxes": "bboxes"},
    rewrite=lod_unless_counted,
)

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
spell("multiclass_nms3", outputs="Out Index NmsRoisNum", rename=_BBOXES, rewrite=lod_unless_counted)
spell("locality_aware_nms", rename=_BBOXES, rewrite=lambda draft: draft.after("mark_no_detections"))
spell("retinanet_detection_output", rename=_BBOXES)

spell("prior_box density_prior_box", outputs="Boxes Variances")

_TOP_N = {"pre_nms_topN": "pre_nms_top_n", "post_nms_topN": "post_nms_top_n"}


def _first_version(draft: Draft) -> None:
    draft.kwargs["never_empty"] = not draft.earlier.get("may_be_empty")
    # Paddle 1.8 gives RpnRoisLod, the running totals of what later releases give as RpnRoisNum.
    if totals := draft.results.pop(3):
        draft.results[2] = totals
        draft.after("running_totals", 2)


spell(
    "generate_proposals",
    outputs="RpnRois RpnRoiProbs RpnRoisNum RpnRoisLod",
    rename={**_TOP_N, "ImInfo": "im_shape"},
    defaults={"scaled_min_size": True, "with_lod": True},
    rewrite=_first_version,
)
spell(
    "generate_proposals_v2",
    "generate_proposals",
    outputs="RpnRois RpnRoiProbs RpnRoisNum",
    rename=_TOP_N,
    rewrite=lod_unless_counted,
)
spell("distribute_fpn_proposals", outputs="MultiFpnRois MultiLevelRoIsNum RestoreIndex")
spell(
    "collect_fpn_proposals",
    outputs="FpnRois RoisNum",
    rename={"MultiLevelRoIsNum": "multi_level_rois_num", "post_nms_topN": "post_nms_topn"},
)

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
spell("prroi_pool", rename={"ROIs": "boxes", "BatchRoINums": "boxes_num"})
spell("deformable_psroi_pooling", outputs="Output TopCount", rename={"Input": "x", "ROIs": "boxes"})
spell(
    "roi_perspective_transform",
    outputs="Out Mask TransformMatrix",
    training_outputs="Out2InIdx Out2InWeights",
    rename={"ROIs": "boxes"},
)

spell("yolo_box", outputs="Boxes Scores")
