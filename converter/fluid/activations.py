"""Activation functions, softmax and dropout."""

from paddleops.converter.fluid.spelling import spell

spell("relu sigmoid tanh")
spell("softmax", inert="data_format")
spell(
    "dropout",
    training_outputs="Mask",
    rename={"dropout_prob": "p", "dropout_implementation": "mode"},
    inert="Seed",
)
