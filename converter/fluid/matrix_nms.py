"""Matrix NMS."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _lod_in_1x(draft: Draft) -> None:
    draft.kwargs["with_lod"] = draft.release < (2, 0)


spell("matrix_nms", outputs="Out Index RoisNum", rename={"BBoxes": "bboxes"}, rewrite=_lod_in_1x)
