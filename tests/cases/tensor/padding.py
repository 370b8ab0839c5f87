from support.harness import array, canonical, case, floats, ints, ragged, weight

IMAGE, VOLUME = floats(2, 3, 4, 5), floats(1, 3, 3, 4, 5)
ROW = array([[[[[1.0, 2.0, 3.0]]]]])


def pad_row(mode, before, after, want):
    paddings = [before, after, 0, 0, 0, 0]
    return case("pad3d", X=ROW, paddings=paddings, mode=mode, dynamic="all", want=[[[[want]]]])


CASES = [
    case("pad", X=array([[1.0]]), paddings=[1, 0, 0, 1], pad_value=7.0, want=[[7, 7], [1, 7]]),
    case("pad", X=ragged(floats(3, 2), [0, 1, 3]), paddings=[0, 0, 2, 1]),
    case("pad", X=ragged(floats(3, 2), [0, 1, 3]), paddings=[1, 0, 0, 0]),
    case("pad", X=ints(2, 3), paddings=[0, 1, 1, 0], pad_value=2.7, dynamic="all"),
    case("pad", X=floats(0, 2), paddings=[1, 1, 0, 1], pad_value=3.0),
    canonical("pad", floats(2, 2, dtype="float64"), array(1.5, "float64"), paddings=[0, 1, 1, 0]),
    case("pad", X=IMAGE, paddings=[1, 1], refused="8 entries, not 2"),
    case("pad", X=floats(3), paddings=[-1, 1], refused="negative"),
    *(
        case("pad2d", X=IMAGE, paddings=[1, 2, 0, 3], mode=mode, data_format=layout, dynamic="all")
        for mode in ("constant", "reflect", "edge")
        for layout in ("NCHW", "NHWC")
    ),
    case("pad2d", X=IMAGE, Paddings=array([1, 0, 2, 1], "int32"), paddings=[0] * 4, dynamic=(2, 3)),
    case("pad2d", X=IMAGE, paddings=[4, 0, 0, 0], mode="reflect", refused="shorter than its axis"),
    pad_row("reflect", 2, 1, [3, 2, 1, 2, 3, 2]),
    pad_row("replicate", 2, 1, [1, 1, 1, 2, 3, 3]),
    pad_row("circular", 4, 1, [3, 1, 2, 3, 1, 2, 3, 1]),
    pad_row("constant", -1, 1, [2, 3, 0]),
    pad_row("reflect", -2, 2, [3, 2, 1]),
    pad_row("replicate", -1, 1, [2, 3, 3]),
    case("pad3d", X=VOLUME, paddings=[1, 2, 0, 1, 2, 0], value=1.5, data_format="NDHWC"),
    *(
        canonical("pad3d", VOLUME, array([1, 2, 0, 1, 2, 0]), mode=mode, dynamic=(2, 3, 4))
        for mode in ("constant", "reflect", "replicate", "circular")
    ),
    canonical("pad3d", ints(1, 1, 2, 2, 2), weight([1, 0, 0, 1, 0, 0]), mode="replicate"),
    case("pad_constant_like", X=floats(2, 2), Y=array([[5]]), pad_value=1.5, want=[[5, 1], [1, 1]]),
    case("pad_constant_like", X=floats(2, 3, 4), Y=floats(2, 1, 3), dynamic="all"),
    case("pad_constant_like", X=floats(1, 2), Y=floats(0, 2), pad_value=1.0, want=[[1, 1]]),
    case("pad_constant_like", X=floats(2, 2), Y=floats(1, 3), refused="not be larger"),
]
