from itertools import product

from support.harness import array, canonical, case, floats, ragged, weight

LINE = array([0, 1, 2, 3, 4])
GRID = array([[0, 1, 2], [3, 4, 5]])
FAR = 2**31 - 1
BOUNDS = [(FAR, -1, -2), (-9, -9, -1), (3, FAR, -1), (-2, -9, -1), (1, 9, 3), (-1, 0, -1)]


def _strided(bounds, release, as_operand):
    operands = [as_operand([number]) for number in bounds]
    return canonical("strided_slice", LINE, *([x] for x in operands), axes=[0], release=release)


def _at_run_time(numbers):
    return array(numbers[0])


CASES = [
    case("slice", Input=ragged(GRID, [0, 2]), axes=[1], starts=[-2], ends=[FAR]),
    case("slice", Input=ragged(GRID, [0, 2]), axes=[0], starts=[0], ends=[FAR]),
    case("slice", Input=GRID, axes=[0, -1], starts=[1, 2], ends=[9, 1], dynamic="all"),
    case("slice", Input=LINE, axes=[0], starts=[-1], ends=[FAR], decrease_axis=[0], want=4),
    case(
        "slice",
        Input=LINE,
        axes=[0],
        StartsTensorList=[array([-1])],
        EndsTensor=array([0], "int32"),
        decrease_axis=[0],
        release=(2, 4),
        dynamic=(),
        want=[4],
    ),
    case("slice", Input=LINE, axes=[0], starts=[0], ends=[2], decrease_axis=[0], refused="size 2"),
    case("slice", Input=LINE, axes=[0], starts=[0], ends=[], refused="a start, an end"),
    case(
        "strided_slice", Input=LINE, axes=[0], starts=[3], ends=[-1], strides=[-1], want=LINE[3::-1]
    ),
    case("strided_slice", Input=LINE, axes=[0], starts=[2], ends=[-9], strides=[-1], want=[2, 1]),
    canonical("strided_slice", LINE, [3], [-1], [-1], axes=[0], want=LINE[:0]),
    *(_strided(*row) for row in product(BOUNDS, [(2, 6), (3, 3)], [weight, _at_run_time])),
    *(
        case("strided_slice", Input=LINE, axes=[0], release=(1, 8), **bounds)
        for bounds in [
            {"starts": [3], "ends": [-1], "strides": [-2], "want": [2, 0]},
            {"starts": [9], "ends": [0], "strides": [-2], "want": [3, 1]},
            {"starts": [1], "ends": [-9], "strides": [-1], "want": [1, 0]},
            {"starts": [1], "ends": [9], "strides": [2], "want": [1, 3]},
        ]
    ),
    canonical("strided_slice", LINE, [0], [2], [0], axes=[0], refused="must not be 0"),
    case("crop", X=GRID, shape=[-1, 2], offsets=[0, 1], want=[[1, 2], [4, 5]]),
    case("crop", X=GRID, Y=floats(1, 2), offsets=[1, 0], dynamic="all", want=[[3, 4]]),
    case("crop_tensor", X=GRID, Shape=array([1, -1]), Offsets=array([1, 1]), dynamic=()),
    case("crop_tensor", X=GRID, shape=[2, 2], offsets=[0, 2], refused="inside X"),
    case("flip", X=GRID, axis=[0, -1], want=[[5, 4, 3], [2, 1, 0]]),
    case("flip", X=floats(0, 2), dims=[0]),
    case("reverse", X=ragged(GRID, [0, 2]), axis=[1]),
    case("roll", X=GRID, shifts=[1], want=[[5, 0, 1], [2, 3, 4]]),
    case("roll", X=GRID, shifts=[2, -4], axis=[0, 1], want=[[1, 2, 0], [4, 5, 3]]),
    canonical("roll", floats(0, 3), [array(2), array(-7)], axis=[0, 1]),
]
