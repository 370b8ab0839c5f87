import numpy as np

from support.harness import array, case, floats, ragged, weight

STEPS = ragged([[1.0], [2.0], [3.0], [4.0]], [0, 1, 1, 4])
IMAGES = np.arange(1, 25, dtype="float32").reshape(2, 1, 3, 4)


def context(start, length, padding, want):
    """A filter that hands on the window as it is."""
    return case(
        "sequence_conv",
        X=STEPS,
        Filter=weight(np.eye(length), "float32"),
        PaddingData=weight(np.c_[padding], "float32"),
        contextStart=start,
        contextLength=length,
        paddingTrainable=True,
        want=ragged(want, *STEPS.lod),
    )


CASES = [
    context(-1, 3, [10, 20], [[10, 1, 20], [10, 2, 3], [2, 3, 4], [3, 4, 20]]),
    context(-3, 2, [10, 20, 30], [[10, 20], [10, 20], [20, 30], [30, 2]]),
    context(2, 2, [10, 20, 30], [[20, 30], [4, 10], [10, 20], [20, 30]]),
    case("sequence_conv", X=STEPS, Filter=floats(1, 2), contextLength=1, dynamic="all"),
    case("sequence_conv", X=ragged(floats(0, 2), [0]), Filter=floats(4, 3), contextLength=2),
    case("row_conv", X=STEPS, Filter=weight([[1.0], [2.0]]), want=[[1], [8], [11], [4]]),
    case("row_conv", X=floats(2, 3, 4), Filter=floats(5, 4), dynamic="all"),
    case("row_conv", X=floats(0, 3, 4), Filter=floats(2, 4)),
    case(
        "im2sequence",
        X=array([[[[1.0, 2.0], [3.0, 4.0]]]]),
        kernels=[2, 2],
        strides=[1, 2],
        paddings=[1, 0, 0, 2],
        want=ragged([[0, 0, 1, 2], [0, 0, 0, 0], [1, 2, 3, 4], [0, 0, 0, 0]], [0, 4]),
    ),
    case("im2sequence", X=floats(2, 3, 5, 6), kernels=[2, 3], strides=[2, 1], dynamic="all"),
    case("im2sequence", X=floats(0, 3, 4, 4), kernels=[4, 1]),
    case(
        "im2sequence",
        X=IMAGES,
        Y=array([[3.0, 5.0], [3.0, 3.0]]),
        kernels=[2, 2],
        out_stride=[2, 2],
        dynamic="all",
        want=ragged([[1, 2, 5, 6], [2, 3, 6, 7], [13, 14, 17, 18]], [0, 2, 3]),
    ),
    case("im2sequence", X=IMAGES[:1], Y=array([[1.0, 1.0]]), kernels=[3, 3]),
    case("sequence_conv", X=STEPS, Filter=floats(3, 2), contextLength=2, refused="Filter must"),
    case(
        "sequence_conv",
        X=STEPS,
        Filter=floats(2, 2),
        contextLength=2,
        paddingTrainable=True,
        refused="PaddingData of 1 rows",
    ),
    case("row_conv", X=floats(3, 4), Filter=floats(2, 4), refused="rank 2 with LoD"),
    case("im2sequence", X=IMAGES, kernels=[4, 1], refused="larger than the padded image"),
]
