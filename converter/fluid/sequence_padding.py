"""Between packed sequences and padded batches."""

from paddleops.converter.fluid.spelling import spell

spell("sequence_mask", outputs="Y", rename={"maxlen": "max_len"})
spell("sequence_pad", outputs="Out Length")
spell("sequence_unpad")
