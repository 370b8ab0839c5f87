"""Encodings of class labels."""

from paddleops.converter.fluid.spelling import spell

_DEPTH = {"depth": "num_classes", "depth_tensor": "num_classes"}

spell("one_hot", "one_hot_column", rename=_DEPTH)
spell("one_hot_v2", "one_hot", rename=_DEPTH)
spell("shard_index")
