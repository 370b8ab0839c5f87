"""Arithmetic on boxes."""

from paddleops.converter.fluid.spelling import spell

spell("box_clip polygon_box_transform", outputs="Output")
spell("box_coder", outputs="OutputBox")
spell("box_decoder_and_assign", outputs="DecodeBox OutputAssignBox")
spell("iou_similarity")
