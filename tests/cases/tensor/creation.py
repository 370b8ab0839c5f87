import numpy as np

from support.harness import array, canonical, case, floats, ragged, weight

ROWS = ragged(floats(5, 4), [0, 2, 5])


def between(op_type, slots, *numbers, **others):
    operands = {slot: array([number]) for slot, number in zip(slots.split(), numbers, strict=True)}
    return case(op_type, **operands, **others)


def spaced(*numbers, **others):
    return between("linspace", "Start Stop Num", *numbers, dynamic=(), **others)


def stepped(*numbers, **others):
    return between("range", "Start End Step", *numbers, **others)


CASES = [
    case("fill_constant", shape=[1], dtype=3, str_value=str(2**60 + 1), want=[2**60 + 1]),
    case("fill_constant", shape=[], value=1.0, str_value="-inf", want=-np.inf),
    case(
        "fill_constant", ShapeTensor=array([2]), ValueTensor=array([3.0]), dynamic=(), want=[3, 3]
    ),
    case("fill_constant", shape=[-1], refused="negative size -1"),
    case("fill_constant", shape=[1], str_value="one", refused="must be a number"),
    canonical("full_with_tensor", array(2.5), array([1, 2]), dynamic=(), want=[[2.5, 2.5]]),
    canonical("full_int_array", value=[-1, 2**63 - 1], want=[-1, 2**63 - 1]),
    case("fill_any_like", X=ROWS, value=1.0, dtype=0, want=np.ones((5, 4), bool)),
    case("fill_zeros_like", X=ROWS, dynamic="all"),
    case("fill_constant_batch_size_like", Input=ROWS, shape=[-1], value=7.0, want=[7, 7]),
    canonical(
        "full_batch_size_like", floats(2, 3), shape=[1, -1], input_dim_idx=1, output_dim_idx=1
    ),
    case("empty", ShapeTensorList=[array([2]), weight([0])], dynamic=()),
    canonical("empty_like", floats(2, 3), dtype="int32"),
    case(
        "assign_value", shape=[2, 1], dtype=2, fp32_values=[], int32_values=[1, 2], want=[[1], [2]]
    ),
    stepped(5, 0, -2, want=[5, 3, 1]),
    stepped(5, 0, 1, want=[]),
    stepped(0.0, 1.0, 0.1, want=np.arange(10, dtype="float32") / 10),
    case("range", Start=array([0]), End=array([1]), Step=weight([0]), refused="must not be 0"),
    spaced(10, -7, 6, want=[10, 6, 3, 0, -3, -7]),
    spaced(3.0, 5.0, 1, want=[3]),
    spaced(-1.0, 1.0, 5, want=[-1, -0.5, 0, 0.5, 1]),
    between(
        "logspace", "Start Stop Num Base", 0, 3, 5, 2.5, dtype=2, dynamic=(), want=[1, 1, 2, 4, 8]
    ),
    case("eye", num_rows=2, want=[[1, 0], [0, 1]]),
    canonical("eye", array(1), array(3), dtype="int32", want=[[1, 0, 0]]),
    case("tril_indices", rows=3, cols=2, offset=-1, want=[[1, 2, 2], [0, 0, 1]]),
    case("triu_indices", row=2, col=3, offset=1, want=[[0, 0, 1], [1, 2, 2]]),
    case("fill", value=[1.5, -2.7], shape=[2, 1], dtype=3, want=array([[1], [-2]])),
    case("fill_any", X=array([1, 2]), value=-2.5, want=[-2, -2]),
    canonical("fill", floats(2, 1), array(1.5, "float64"), want=[[1.5], [1.5]]),
    canonical("fill", floats(2), float("nan"), refused="must not be NaN"),
    case("fill_zeros_like2", X=floats(2), dtype=3, want=array([0, 0])),
    canonical("range_v2", array([1]), array([7]), array([2]), want=[1, 3, 5, 7]),
    canonical("range_v2", array([5]), array([0]), array([-2]), dtype="int32", want=[5, 3, 1]),
    canonical("range_v2", weight([0.0]), weight([1.0]), weight([0.5]), want=[0, 0.5, 1]),
    canonical("range_v2", array([0.0]), array([0.9]), array([0.3]), want=[0, 0.3, 0.6]),
    canonical("range_v2", weight([0]), weight([3]), weight([-1]), refused="must lead"),
]
