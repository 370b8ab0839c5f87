"""PaddleSlim's quantisers."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _saved_scale(draft: Draft) -> None:
    """At inference the op reads the scale that training left in its own output."""
    if draft.kwargs.get("is_test"):
        draft.kwargs["saved_scale"] = list(draft.results[1])


spell(
    """fake_quantize_abs_max fake_quantize_dequantize_abs_max
    fake_channel_wise_quantize_dequantize_abs_max""",
    outputs="Out OutScale",
)
spell("fake_channel_wise_quantize_abs_max", outputs="Out OutScale", rewrite=_saved_scale)
spell(
    """fake_quantize_range_abs_max fake_quantize_moving_average_abs_max
    fake_quantize_dequantize_moving_average_abs_max""",
    outputs="Out OutScale",
    training_outputs="OutScales OutState OutAccum",
    inert="Iter InAccum InState",
)
spell("fake_dequantize_max_abs fake_channel_wise_dequantize_max_abs")
spell(
    "quantize_linear dequantize_linear",
    outputs="Y",
    training_outputs="OutScale OutState OutAccum",
    inert="InAccum InState moving_rate",
)
spell(
    "moving_average_abs_max_scale",
    "assign",
    training_outputs="OutScale OutState OutAccum",
    inert="InAccum InState moving_rate",
)
