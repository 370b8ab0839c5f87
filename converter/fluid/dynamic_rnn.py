"""The ops that DynamicRNN and IfElse put round their blocks."""

from paddleops.converter.fluid.spelling import spell

spell("lod_rank_table max_sequence_len lod_tensor_to_array array_to_lod_tensor")
spell("shrink_rnn_memory reorder_lod_tensor_by_rank")
spell("split_lod_tensor", outputs="OutTrue OutFalse")
spell("merge_lod_tensor merge_lod_tensor_infer", "merge_lod_tensor")
