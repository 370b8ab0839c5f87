import numpy as np

from support.harness import ByConverter, array, canonical, case, floats, ints, ragged, weight

STEPS = ragged([[1, 2], [3, 4], [5, 6]], [0, 2, 2, 3])
ZERO = weight([0])

CASES = [
    case("sequence_mask", X=array([2, 0, 1]), out_dtype=0, want=[[1, 1], [0, 0], [1, 0]]),
    case("sequence_mask", X=array([1.5, -1.0]), maxlen=3, out_dtype=4, want=[[1, 1, 0], [0] * 3]),
    case(
        "sequence_mask", X=array([5]), MaxLenTensor=array([2], "int32"), dynamic=(), want=[[1, 1]]
    ),
    case("sequence_mask", X=ints(0), out_dtype=5),
    canonical("sequence_mask", ints(2, 3, dtype="int32"), weight(-1), out_dtype="float64"),
    canonical("sequence_mask", array(2), array(-1), out_dtype="int32", want=[1, 1]),
    case(
        "sequence_pad",
        X=STEPS,
        PadValue=weight([8, 9]),
        want=([[[1, 2], [3, 4]], [[8, 9], [8, 9]], [[5, 6], [8, 9]]], [2, 0, 1]),
    ),
    case("sequence_pad", X=STEPS, PadValue=array([7]), padded_length=4, dynamic="all"),
    case("sequence_pad", X=ragged(floats(3, 2, 2), [0, 1, 3]), PadValue=floats(2, 2)),
    case("sequence_pad", X=ragged(floats(0, 2), [0]), PadValue=weight([np.nan])),
    case("sequence_pad", X=ragged(floats(0, 2), [0, 0, 0]), PadValue=weight([0.0])),
    case(
        "sequence_unpad",
        X=array([[1, 2], [3, 4], [5, 6]]),
        Length=array([2, 0, 1]),
        want=ragged([[1], [2], [5]], [0, 2, 2, 3]),
    ),
    case("sequence_unpad", X=floats(2, 3, 2, 2), Length=array([[3], [1]]), dynamic="all"),
    case("sequence_unpad", X=floats(0, 3, 2), Length=ints(0)),
    case("sequence_unpad", X=floats(2, 0, 2), Length=array([0, 0]), dynamic="all"),
    case("sequence_pad", X=STEPS, PadValue=weight([1, 2, 3]), refused="one row of X"),
    case(
        "sequence_pad",
        X=STEPS,
        PadValue=weight([0.0]),
        refused=ByConverter("must have the dtype int64"),
    ),
    case("sequence_pad", X=STEPS, PadValue=ZERO, padded_length=-2, refused="-1 or a length"),
    case("sequence_unpad", X=floats(2, 3), Length=weight([4, 1]), refused="from 0 to the padded"),
    case("sequence_unpad", X=floats(2, 3), Length=array([1]), refused="for each sequence"),
]
