"""Operations on the bits of integers."""

from paddleops.converter.fluid.spelling import spell

spell("bitwise_and bitwise_or bitwise_xor bitwise_not")
spell("bitwise_left_shift bitwise_right_shift", outputs="out")
