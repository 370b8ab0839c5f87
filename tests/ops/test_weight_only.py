"""A packed weight is no larger in the ONNX file than in Paddle's."""

import pytest

from paddleops.converter.export.build import build
from support.harness import canonical, floats, ints, weight


@pytest.mark.parametrize("bits", [4, 8])
def test_the_weight_stays_packed(bits):
    packed = ints(32 * bits, 512, low=-128, high=128, dtype="int8")
    operands = floats(1, 512), weight(packed), None, weight(floats(8, 256, dtype="float16"))
    case = canonical("weight_only_linear", *operands, weight_dtype=f"int{bits}", group_size=64)
    assert build(case.program(True)).whole().ByteSize() < packed.nbytes * 1.2
