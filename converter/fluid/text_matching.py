"""Ops on the matrix that matches each word of one text with each word of another."""

from paddleops.converter.fluid.spelling import spell

_SIDES = {"ROW": "row", "COLUMN": "column"}

spell("match_matrix_tensor", outputs="Out Tmp")
spell("sequence_topk_avg_pooling", training_outputs="pos", rename=_SIDES)
spell(
    "var_conv_2d",
    training_outputs="Col",
    rename={
        **_SIDES,
        "InputChannel": "input_channel",
        "OutputChannel": "output_channel",
        "KernelH": "kernel_h",
        "KernelW": "kernel_w",
        "StrideH": "stride_h",
        "StrideW": "stride_w",
    },
)
