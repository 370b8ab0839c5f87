"""Losses, which some inference programs keep as scores."""

from paddleops.converter.fluid.spelling import spell

spell("bce_loss sigmoid_cross_entropy_with_logits")
spell("huber_loss", outputs="Out Residual", rename={"Y": "label"})
spell("kldiv_loss", outputs="Loss", rename={"Target": "label"})
spell("nll_loss", outputs="Out Total_weight")
spell("label_smooth")
spell("softmax_with_cross_entropy", "cross_entropy_with_softmax", outputs="Softmax Loss")
spell("cross_entropy", outputs="Y")
spell("cross_entropy2", "cross_entropy", outputs="Y", training_outputs="XShape MatchX")
