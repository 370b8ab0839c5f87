"""Ops that hand on their input: as it is, or in another dtype."""

from paddleops.converter.fluid.spelling import spell

spell("cast", rename={"out_dtype": "dtype"}, inert="in_dtype")
spell("assign share_data memcpy memcpy_d2h memcpy_h2d")
spell("print", rename={"In": "x"})
