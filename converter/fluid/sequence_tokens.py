"""Ops on sequences of ids."""

from paddleops.converter.fluid.spelling import spell

spell("sequence_enumerate sequence_erase sequence_scatter")
spell("ctc_align", outputs="Output OutputLength", rename={"padding_num": "padding_value"})
