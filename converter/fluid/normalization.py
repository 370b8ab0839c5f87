"""Normalisation, and the per-channel scale and shift that a frozen one becomes."""

from paddleops.converter.fluid.spelling import spell

spell(
    "batch_norm sync_batch_norm",
    outputs="Y",
    training_outputs="MeanOut VarianceOut SavedMean SavedVariance ReserveSpace",
    inert="MomentumTensor",
)
spell("layer_norm group_norm", outputs="Y", training_outputs="Mean Variance")
spell("instance_norm", outputs="Y", training_outputs="SavedMean SavedVariance")
spell("data_norm", outputs="Y Means Scales", inert="summary_decay_rate sync_stats")
spell("affine_channel", rename={"data_layout": "data_layout"})
spell("lrn", training_outputs="MidOut")
spell("spectral_norm")
