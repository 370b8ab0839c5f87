"""Windows that slide along each sequence, or turn an image into one."""

from paddleops.converter.fluid.spelling import spell

CONTEXT_NAMES = {
    "contextLength": "context_length",
    "contextStart": "context_start",
    "contextStride": "context_stride",
}

spell("im2sequence row_conv")
spell(
    "sequence_conv",
    rename={**CONTEXT_NAMES, "paddingTrainable": "padding_trainable"},
)
