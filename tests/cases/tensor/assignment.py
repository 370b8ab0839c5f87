from support.harness import array, canonical, case, floats, weight

LINE = array([0, 1, 2, 3])
BACKWARDS = {"axes": [0], "starts": [2], "ends": [-1], "steps": [-1]}
FAR = 2**31 - 1

CASES = [
    case("set_value", Input=LINE, ValueTensor=array([7, 8, 9]), want=[9, 8, 7, 3], **BACKWARDS),
    case("set_value", Input=LINE, int64_values=[9], shape=[1], want=[9, 9, 9, 3], **BACKWARDS),
    canonical("set_value", LINE, values=[9.0], shape=[1], want=LINE, **BACKWARDS),
    canonical("set_value", LINE, [1], [2], [1], axes=[0], values=[2.7], want=[0, 2, 2, 3]),
    case("set_value", Input=LINE > 1, axes=[0], starts=[-9], ends=[1], values=[True], shape=[1]),
    canonical("set_value", floats(), [], [], [], axes=[], values=[5.0], shape=[1], want=5),
    canonical(
        "set_value_with_tensor",
        floats(3, 4, 5),
        floats(2, 1, 1),
        weight([1, -1, 0]),
        weight([FAR, FAR, 5]),
        weight([1, 1, 2]),
        axes=[0, 1, 2],
        decrease_axes=[1],
        none_axes=[2],
        dynamic="all",
    ),
    *(
        canonical(
            "set_value_with_tensor",
            floats(2, 5),
            floats(1, 2, 1),
            *([array(number)] for number in bounds),
            axes=[-1],
            dynamic="all",
        )
        for bounds in [(-2, 9, 1), (3, 1, 1), (4, -9, -2)]
    ),
    canonical("set_value_with_tensor", LINE, LINE, [0], [2], [1], axes=[0], refused="cannot fill"),
]
