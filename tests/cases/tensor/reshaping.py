import numpy as np

from support.harness import ByConverter, array, canonical, case, floats, ints, ragged, weight

LOD = [0, 1, 4]
ROWS = floats(4, 6)
STEPS = ragged(ROWS, LOD)
CUBE = floats(2, 3, 4)

CASES = [
    case("shape", Input=CUBE, want=array([2, 3, 4], "int32")),
    canonical("shape64", CUBE, dynamic="all", want=array([2, 3, 4])),
    canonical("shape64", floats(), want=array([], "int64")),
    case("size", Input=CUBE, want=24),
    case("size", Input=CUBE, release=(1, 8), want=[24]),
    case("reshape", X=CUBE, shape=[0, -1, 2], dynamic="all", want=CUBE.reshape(2, 6, 2)),
    case("reshape2", X=STEPS, shape=[-1, 2, 3], want=ragged(ROWS.reshape(4, 2, 3), LOD)),
    case("reshape2", X=STEPS, shape=[-1, 3]),
    case("reshape2", X=STEPS, Shape=array([0, -1, 3], "int32"), shape=[1], dynamic=()),
    case("reshape2", X=STEPS, ShapeTensor=[array([-1]), weight([6])], dynamic=()),
    case("reshape2", X=floats(0, 6), shape=[0, -1, 2], want=floats(0, 3, 2)),
    canonical("reshape", floats(2, 0), weight([0, 5]), want=floats(0, 5)),
    canonical("reshape", floats(0, 6), weight([0, -1, 3]), dynamic="all", want=floats(0, 2, 3)),
    canonical("reshape", floats(1, 1), weight([], "int64")),
    case("reshape2", X=CUBE, shape=[-1, -1], refused="only one size may be -1"),
    case("reshape2", X=CUBE, shape=[5, -1], refused="cannot become"),
    case("transpose", X=CUBE, axis=[2, 0, 1]),
    case("transpose2", X=STEPS, axis=[0, 1]),
    canonical("transpose", ints(2, 3, 4), perm=[-1, 0, 1]),
    case("transpose2", X=CUBE, axis=[0, 1, 1], refused="each axis once"),
    case("squeeze", X=floats(3, 1, 2, 1), axes=[-1, 2], want=floats(3, 1, 2, 1)[..., 0]),
    case("squeeze2", X=ragged(floats(4, 1), LOD), axes=[1]),
    case("squeeze2", X=floats(3, 1, 2, 1)),
    canonical("squeeze", floats(), weight([0])),
    case("unsqueeze", X=ROWS, axes=[2, 0], want=ROWS.reshape(1, 4, 6, 1)),
    case("unsqueeze2", X=STEPS, axes=[-1, -3, 1], want=ragged(ROWS.reshape(4, 1, 1, 6, 1), LOD)),
    case("unsqueeze2", X=ROWS, AxesTensor=array([1]), refused=ByConverter("only a constant")),
    case("flatten", X=CUBE, axis=0, want=CUBE.reshape(1, 24)),
    case("flatten2", X=ragged(floats(4, 2, 3), LOD), dynamic="all"),
    case("flatten2", X=floats(0, 2, 3), axis=2),
    case("flatten_contiguous_range", X=CUBE, start_axis=1, stop_axis=-1, dynamic="all"),
    canonical("flatten", np.float32(3), start_axis=0, stop_axis=-1, want=[3]),
    canonical("flatten", CUBE, start_axis=2, stop_axis=1, refused="comes after"),
]
