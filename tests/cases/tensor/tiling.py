from support.harness import array, canonical, case, floats, ints, ragged, weight

COLUMN = array([[1], [2]])

CASES = [
    case(
        "expand",
        X=ragged(COLUMN, [0, 2]),
        expand_times=[1, 2],
        want=ragged([[1, 1], [2, 2]], [0, 2]),
    ),
    case("expand", X=COLUMN, expand_times_tensor=[array([2]), weight([1])], dynamic=()),
    case("tile", X=COLUMN, RepeatTimes=array([2, 1, 3], "int32"), dynamic=()),
    case("tile", X=floats(2, 3) > 0, repeat_times=[2]),
    case("tile", X=COLUMN, repeat_times=[-1], refused="not be negative"),
    case("expand_v2", X=COLUMN, shape=[3, -1, 2], dynamic="all"),
    case("expand_v2", X=COLUMN, Shape=array([-1, 3], "int32"), dynamic=()),
    canonical("expand", COLUMN, [array(2), array(-1)], dynamic="all", want=COLUMN),
    canonical("expand", COLUMN, weight([2, 0])),
    case("expand_v2", X=COLUMN, shape=[3, 1], refused="size 2 cannot be expanded to 3"),
    case("expand_as", X=COLUMN, target_tensor=floats(4, 1), want=[[1], [2], [1], [2]]),
    case("expand_as", X=COLUMN, target_tensor=floats(3, 1), refused="must divide"),
    case("expand_as_v2", X=COLUMN, Y=floats(3, 2, 4), target_shape=[-1, 2, 4], dynamic="all"),
    case("expand_as_v2", X=COLUMN, target_shape=[2, 3]),
    case("broadcast_tensors", X=[COLUMN, ints(3, 1, 4)], fetch={"Out": 2}, dynamic="all"),
    case("meshgrid", X=[floats(2), floats(), floats(3)], fetch={"Out": 3}),
    case("repeat_interleave", X=COLUMN, Repeats=2, want=[[1], [1], [2], [2]]),
    case("repeat_interleave", X=array([5, 6, 7]), RepeatsTensor=array([2, 0, 1]), want=[5, 5, 7]),
    canonical("repeat_interleave", floats(2, 3), repeats=2, axis=-1, dynamic="all"),
]
