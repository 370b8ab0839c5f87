"""Comparisons, logical ops, and questions about a tensor's values."""

from paddleops.converter.fluid.arithmetic import align_operands
from paddleops.converter.fluid.spelling import spell

spell("equal not_equal less_than less_equal greater_than greater_equal", rewrite=align_operands)
spell("logical_and logical_or logical_xor logical_not")
