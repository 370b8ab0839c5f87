"""Ops on ragged (LoD) tensors."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell

spell("add_position_encoding")
spell("cvm", outputs="Y", rename={"CVM": "cvm"})

spell("lod_reset sequence_expand sequence_expand_as")
spell("sequence_concat sequence_reshape sequence_slice")
spell("sequence_reverse", outputs="Y")

spell("sequence_mask", outputs="Y", rename={"maxlen": "max_len"})
spell("sequence_pad", outputs="Out Length")
spell("sequence_unpad")


def _pool(draft: Draft) -> None:
    """Paddle skips the rows that follow the last sequence. Its early `concat` left such rows."""
    if draft.earlier.get("may_have_spare_rows"):
        draft.kwargs["x"] = draft.before("rows_in_sequences", x=draft.kwargs.get("x"))


spell("sequence_avg_pool sequence_softmax")
spell("sequence_pool", training_outputs="MaxIndex", rewrite=_pool)
# A backward op is handed all of the forward op's tensors, whether it needs them or not.
spell("sequence_avg_pool_grad", outputs="X@GRAD", inert="Out")
spell("sequence_pool_grad", outputs="X@GRAD", inert="Out MaxIndex pad_value")
spell("sequence_softmax_grad", outputs="X@GRAD")

spell("sequence_enumerate sequence_erase sequence_scatter")
spell("ctc_align", outputs="Output OutputLength", rename={"padding_num": "padding_value"})

CONTEXT_NAMES = {
    "contextLength": "context_length",
    "contextStart": "context_start",
    "contextStride": "context_stride",
}

spell("im2sequence row_conv")
spell("sequence_conv", rename={**CONTEXT_NAMES, "paddingTrainable": "padding_trainable"})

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

spell("edit_distance", outputs="SequenceNum Out")
