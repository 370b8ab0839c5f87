"""Losses and metrics."""

from paddleops.converter.fluid.spelling import spell

spell("bce_loss sigmoid_cross_entropy_with_logits")
spell("huber_loss", outputs="Out Residual", rename={"Y": "label"})
spell("kldiv_loss", outputs="Loss", rename={"Target": "label"})
spell("nll_loss", outputs="Out Total_weight")
spell("label_smooth")
spell("softmax_with_cross_entropy", "cross_entropy_with_softmax", outputs="Softmax Loss")
spell("cross_entropy", outputs="Y")
spell("cross_entropy2", "cross_entropy", outputs="Y", training_outputs="XShape MatchX")
spell("log_loss", outputs="Loss", rename={"Predicted": "x", "Labels": "label"})
spell("smooth_l1_loss", outputs="Out Diff")
spell("squared_l2_distance", outputs="Out sub_result")
spell("identity_loss sigmoid_focal_loss")
# Only the gradient uses the bounds.
spell("teacher_student_sigmoid_loss", outputs="Y", inert="soft_max_lower_bound soft_max_up_bound")

spell("hinge_loss", outputs="Loss")
spell("modified_huber_loss", outputs="Out IntermediateVal")
spell("margin_rank_loss", outputs="Out Activated")
spell("rank_loss")
spell("bpr_loss", outputs="Y")

spell("accuracy", outputs="Accuracy Correct Total", rename={"Out": "x"})
spell("mean_iou", outputs="OutMeanIou OutWrong OutCorrect")
