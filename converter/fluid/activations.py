"""Activation functions, softmax and dropout."""

import math
from collections.abc import Callable

from paddleops.converter.errors import require
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _limited(name: str, low: float = -math.inf, high: float = math.inf) -> Callable[[Draft], None]:
    """Earlier releases used a formula that agrees with today's only in a range of the attribute."""

    def check(draft: Draft) -> None:
        value = draft.kwargs.get(name)
        until = draft.earlier.get("old_formula_until")
        if until and isinstance(value, int | float):
            require(
                low <= value <= high,
                f"{draft.origin.spell(name, False)} = {value} is supported only in models from "
                f"Paddle {until} onwards, where its meaning changed",
            )

    return check


spell("relu relu6 prelu thresholded_relu selu celu gelu silu swish")
spell("softplus soft_relu logsigmoid softsign stanh tanh_shrink log_softmax")
spell("brelu", "hardtanh")
spell("hard_shrink", "hardshrink")
spell("hard_sigmoid", "hardsigmoid")
spell("hard_swish", "hardswish")
spell("softshrink", rename={"lambda": "threshold"})
spell("rrelu", training_outputs="Noise")
spell("elu", rewrite=_limited("alpha", low=0))
spell("mish", rename={"threshold": "lambda_"}, rewrite=_limited("lambda_", low=6))
spell(
    "leaky_relu",
    rename={"alpha": "negative_slope"},
    rewrite=_limited("negative_slope", high=1),
)
spell("softmax", inert="data_format")
spell(
    "dropout",
    training_outputs="Mask",
    rename={"dropout_prob": "p", "dropout_implementation": "mode"},
    inert="Seed",
)
spell("swiglu", outputs="out")
