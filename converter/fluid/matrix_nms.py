"""Matrix NMS."""

from paddleops.converter.fluid.nms import lod_unless_counted
from paddleops.converter.fluid.spelling import spell

spell(
    "matrix_nms",
    outputs="Out Index RoisNum",
    rename={"BBoxes": "bboxes"},
    rewrite=lod_unless_counted,
)
