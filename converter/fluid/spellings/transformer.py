"""Attention, and the other fused layers of transformers."""

from paddleops.converter.fluid.spelling import spell

spell("flash_attn", outputs="out", training_outputs="softmax softmax_lse seed_offset")
spell("flash_attn_v3", outputs="out", training_outputs="softmax_lse")
spell("memory_efficient_attention", outputs="output", training_outputs="logsumexp seed_and_offset")
spell("variable_length_memory_efficient_attention", outputs="out")
spell("fused_softmax_mask_upper_triangle")
