"""Attention, and the other fused layers that Paddle runs on a GPU."""

from paddleops.converter.base.errors import require
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell

spell(
    "flash_attn flash_attn_qkvpacked flashmask_attention flash_attn_unpadded "
    "flash_attn_varlen_qkvpacked",
    outputs="out",
    training_outputs="softmax softmax_lse seed_offset",
)
spell("flash_attn_v3", outputs="out", training_outputs="softmax_lse")
spell("memory_efficient_attention", outputs="output", training_outputs="logsumexp seed_and_offset")
spell("variable_length_memory_efficient_attention", outputs="out")
spell("fused_softmax_mask fused_softmax_mask_upper_triangle")
spell("fused_rotary_position_embedding", outputs="out_q out_k out_v")
spell("multihead_matmul", rename={f"transpose_{x}": f"transpose_{x.lower()}" for x in "QKV"})


def _fused_attention(draft: Draft) -> None:
    require(
        not (draft.earlier.get("may_normalise_twice") and draft.kwargs.get("pre_layer_norm")),
        "before Paddle 2.2.2, pre_layer_norm may also normalise the result. "
        "Save the model with a later release",
    )
    # Paddle 3 puts the cache and the output after 18 intermediate results.
    y, cache, intermediates = draft.results
    draft.results = [intermediates, *[()] * 17, cache, y]


# Paddle 2.2 and 2.3 give each dropout an `is_test` of its own.
spell(
    "fused_attention",
    outputs="Y CacheKVOut",
    is_fused=True,
    rename={
        "QKVW": "qkv_weight",
        "QKVBias": "qkv_bias",
        "OutLinearW": "out_linear_weight",
        "Ln2Scale": "ln_scale_2",
        "Ln2Bias": "ln_bias_2",
    },
    inert="attn_dropout_is_test dropout_is_test",
    rewrite=_fused_attention,
)
spell(
    "fused_feedforward",
    is_fused=True,
    rename={"dropout1_rate": "dropout1_prob", "dropout2_rate": "dropout2_prob"},
    inert="dropout1_seed dropout2_seed dropout1_is_test dropout2_is_test",
)
spell("fused_bias_dropout_residual_layer_norm", outputs="Y", is_fused=True)
spell("fused_dropout_add", outputs="out", training_outputs="seed_offset")
spell("fused_gemm_epilogue", training_outputs="ReserveSpace")
spell("fused_bias_act weight_only_linear", outputs="out")
spell("top_p_sampling", outputs="out ids topk_scores topk_ids")
spell("correlation", outputs="Output")

spell(
    "rms_norm fused_rms_norm_quant",
    "fused_rms_norm_quant",
    outputs="out residual_out",
    training_outputs="inv_var",
)
spell("fused_rms_norm_ext", outputs="y", training_outputs="invvar")
spell("fused_bias_residual_layernorm", outputs="out residual_out", training_outputs="mean variance")
spell("skip_layernorm fused_embedding_eltwise_layernorm")
spell("fused_fc_elementwise_layernorm", training_outputs="Mean Variance")
