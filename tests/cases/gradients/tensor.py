from support.harness import array, canonical, case, floats

X = floats(2, 3, 4)
TWICE = array([1, 1, 0])
ROWS = array([[1.0, 2.0, 4.0], [8.0, 16.0, 32.0]])

CASES = [
    canonical("slice_grad", X, floats(2, 2), [1, -3], [2, -1], axes=[1, 2], decrease_axis=[1]),
    canonical("strided_slice_grad", X, floats(2, 3, 2), [3], [0], [-2], axes=[2], dynamic="all"),
    canonical("roll_grad", X, X, [1], axis=[2]),
    canonical("gather_grad", floats(2, 2), TWICE, ROWS, 1, want=[[4, 3], [32, 24]]),
    case("gather_grad", X=floats(2, 2), Index=TWICE, Out_GRAD=ROWS, axis=1, want=[[4, 3], [4, 3]]),
    case("gather_grad", X=floats(3), Index=TWICE, Out_GRAD=ROWS[0], overwrite=True, want=[4, 2, 0]),
    canonical("gather_grad", X, array(1), floats(3, 4), 0),
    canonical("gather_nd_grad", X, array([[1, 2], [1, 2]]), floats(2, 4)),
    canonical("index_select_grad", X, TWICE, X, axis=1),
    canonical("reshape_grad", X, floats(2, 12)),
    canonical("reshape_double_grad", floats(2, 12), X),
    canonical("flatten_grad", X, floats(24)),
    canonical("squeeze_grad", floats(2, 1), floats(2), array([1])),
    canonical("unsqueeze_grad", floats(2), floats(2, 1), array([1])),
    canonical("expand_grad", floats(1, 4), X, None, dynamic="all"),
    canonical("tile_grad", floats(3, 2), floats(2, 3, 4), [2, 1, 2]),
    canonical("transpose_grad", X, perm=[1, -1, 0]),
    canonical("pad_grad", None, X, paddings=[0, 0, 1, 0, 1, 2]),
    canonical("pad_double_grad", X, 5.0, paddings=[0, 0, 1, 0, 1, 2]),
    canonical("concat_grad", [floats(2, 1, 4), floats(2, 2, 4)], X, -2, fetch=(2,), dynamic="all"),
    canonical("stack_grad", None, X, axis=1, fetch=(3,)),
    canonical("unstack_grad", [X, floats(2, 3, 4, seed=1)], axis=-1),
]
