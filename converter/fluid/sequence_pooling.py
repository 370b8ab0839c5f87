"""Pooling and softmax over each sequence."""

from paddleops.converter.fluid.spelling import spell

spell("sequence_avg_pool sequence_softmax")
spell("sequence_pool", training_outputs="MaxIndex")
# A backward op is handed all of the forward op's tensors, whether it needs them or not.
spell("sequence_avg_pool_grad", outputs="X@GRAD", inert="Out")
spell("sequence_pool_grad", outputs="X@GRAD", inert="Out MaxIndex pad_value")
spell("sequence_softmax_grad", outputs="X@GRAD")
