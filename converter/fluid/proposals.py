"""Region proposals, and their routing between the levels of a feature pyramid."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.nms import lod_unless_counted
from paddleops.converter.fluid.spelling import spell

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
