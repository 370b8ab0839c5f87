import numpy as np

from support.harness import ByConverter, array, canonical, case, floats, ints

GRID = array([[1, 2, 3], [4, 5, 6]])

CASES = [
    case("diag", Diagonal=array([1, 2]), want=[[1, 0], [0, 2]]),
    case("diag_v2", X=array([7]), offset=-1, padding_value=2.7, want=[[2, 2], [7, 2]]),
    case("diag_v2", X=GRID, offset=1, dynamic="all", want=[2, 6]),
    case("diag_v2", X=floats(2, 2, 2), refused="a vector or a matrix"),
    case("diagonal", Input=floats(3, 2, 4), offset=-1, axis1=-1, axis2=0, dynamic="all"),
    case("diagonal", Input=GRID, offset=5, want=[]),
    case("diagonal", Input=GRID, axis1=1, axis2=-1, refused="must differ"),
    case(
        "diag_embed",
        Input=GRID[:, :1],
        offset=1,
        dim1=-1,
        dim2=0,
        dynamic="all",
        want=[[[0, 0], [0, 0]], [[1, 0], [4, 0]]],
    ),
    case("fill_diagonal_tensor", X=GRID, Y=array([[8, 9]]), offset=1, want=[[1, 8, 3], [4, 5, 9]]),
    canonical("fill_diagonal_tensor", floats(3, 2, 4), floats(2, 3), dim1=2, dim2=0),
    case("tril_triu", X=GRID, lower=True, want=[[1, 0, 0], [4, 5, 0]]),
    case("tril_triu", X=np.full((2, 3, 3), -np.inf), diagonal=1),
    canonical("tril", floats(0, 2, 2, dtype="float16"), diagonal=-1),
    canonical("triu", floats(3), refused=ByConverter("at least rank 2")),
    case("fill_diagonal", X=ints(2, 3, high=1), value=7.5, offset=1, want=[[0, 7, 0], [0, 0, 7]]),
    canonical(
        "fill_diagonal", ints(3, 2, high=1), value=1.0, offset=-1, want=[[0, 0], [1, 0], [0, 0]]
    ),
    canonical(
        "fill_diagonal",
        ints(4, 2, high=1),
        value=1.0,
        wrap=True,
        want=[[1, 0], [0, 1], [0, 0], [1, 0]],
    ),
    canonical("fill_diagonal", floats(3, 3, 3), value=9.0, offset=1, wrap=True, dynamic="all"),
    canonical("fill_diagonal", floats(2, 2) > 0, value=1.0),
    canonical("fill_diagonal", floats(0, 2), value=1.0),
]
