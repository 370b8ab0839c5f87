import numpy as np

from support.harness import ByConverter, array, canonical, case, floats, ints, ragged, weight

SQUARE = array([[1.0, 2.0], [3.0, 4.0]])
PAIR = array([1.0, 10.0])

CASES = [
    case("mul", X=ragged(SQUARE, [0, 2]), Y=SQUARE, want=ragged([[7.0, 10], [15, 22]], [0, 2])),
    case("mul", X=floats(2, 3, 4), Y=weight(floats(12, 5)), dynamic="all"),
    case("mul", X=floats(0, 3, 4), Y=weight(floats(12, 5))),
    case("mul", X=floats(2, 3, 4), Y=floats(2, 2, 3, 2), x_num_col_dims=2, y_num_col_dims=2),
    case("mul", X=floats(2, 3), Y=floats(4, 5), refused="rows of 3 cannot multiply columns of 4"),
    case("mul", X=SQUARE, Y=SQUARE, x_num_col_dims=2, refused="x_num_col_dims must be"),
    case("matmul", X=SQUARE, Y=SQUARE, transpose_X=True, alpha=0.5, want=[[5, 7], [7, 10]]),
    case("matmul", X=PAIR, Y=PAIR, release=(1, 8), want=[101]),
    case("matmul", X=PAIR, Y=PAIR, transpose_X=True, transpose_Y=True, want=[[1, 10], [10, 100]]),
    case("matmul_v2", X=PAIR, Y=PAIR, trans_x=True, trans_y=True, want=101),
    case("matmul_v2", X=floats(2, 4, 3), Y=floats(4), trans_x=True),
    case("matmul_v2", X=floats(4), Y=floats(2, 3, 4), trans_y=True),
    canonical("matmul", floats(2, 1, 3, 4, dtype="float64"), floats(5, 4, 2, dtype="float64")),
    canonical("matmul", ints(3, 4), ints(2, 4), transpose_y=True, dynamic="all"),
    canonical("matmul", floats(2, 0), floats(0, 3), dynamic="all"),
    canonical("matmul", SQUARE, ints(2, 2), refused=ByConverter("one dtype")),
    case("bmm", X=floats(2, 3, 4), Y=floats(2, 4, 5), dynamic="all"),
    case("mv", X=SQUARE, Vec=PAIR, want=[21, 43]),
    case("dot", X=SQUARE, Y=SQUARE, want=[5, 25]),
    case("dot", X=ints(3, 2), Y=ints(3, 2, seed=1), release=(2, 4)),
    case("dot", X=floats(3), Y=floats(1), refused=ByConverter("same shape")),
    case(
        "addmm", Input=PAIR, X=SQUARE, Y=SQUARE, Alpha=2.0, Beta=0.5, want=[[14.5, 25], [30.5, 49]]
    ),
    canonical("baddbmm", floats(2, 1, 5), floats(2, 3, 4), floats(2, 4, 5), beta=0.3, alpha=-1.5),
    case("multi_dot", X=[PAIR, SQUARE, PAIR], want=451),
    case("kron", X=array([1, 2]), Y=array([[1], [10]]), want=[[1, 2], [10, 20]]),
    case("kron", X=floats(2, 3, 2), Y=floats(3, 4), dynamic="all"),
    case("cross", X=array([1, 0, 0]), Y=array([0, 1, 0]), want=[0, 0, 1]),
    *(case("cross", X=floats(rows, 3), Y=floats(rows, 3, seed=1)) for rows in (2, 3)),
    case("cross", X=floats(3, 3), Y=floats(3, 3, seed=1), dim=-1, dynamic="all"),
    case("cross", X=SQUARE, Y=SQUARE, refused="axis of size 3"),
    case(
        "bilinear_tensor_product",
        X=floats(2, 3),
        Y=floats(2, 4),
        Weight=weight(floats(5, 3, 4)),
        Bias=weight(floats(1, 5)),
    ),
    canonical("bilinear", floats(0, 3), floats(0, 4), floats(5, 3, 4), None),
    case("einsum", Operands=[SQUARE], equation="ii", want=5),
    *(
        case(
            "einsum",
            Operands=[floats(*shape) for shape in shapes],
            equation=equation,
            dynamic=dynamic,
        )
        for dynamic in ((0,), "all")
        for equation, *shapes in (
            ("bhqd,bhkd->bhqk", (2, 3, 4, 5), (2, 3, 6, 5)),
            ("...ij, ...j -> ...i", (2, 1, 3, 4), (5, 4)),
            ("b...,b->b", (2, 3, 4), (2,)),
            ("bii->bi", (2, 3, 3)),
            ("jA,ja", (2, 3), (2, 4)),
            ("ij,jk->ik", (2, 1), (3, 4)),
            (",i->i", (), (3,)),
            ("ij,jk,kl->li", (2, 3), (3, 4), (4, 5)),
        )
    ),
    *(
        case("einsum", Operands=operands, equation="ij,jk->ik", dynamic=dynamic)
        for dynamic in ((0,), "all")
        for operands in ([floats(0, 3), floats(3, 4)], [floats(2, 0), floats(0, 4)])
    ),
    case("einsum", Operands=[SQUARE], equation="ijk->i", refused="does not fit the ranks"),
    case("einsum", Operands=[PAIR, floats(3)], equation="i,i", refused="sizes 2 and 3"),
    case("addmm", Input=SQUARE * np.nan, X=SQUARE, Y=SQUARE, Beta=0.0, want=[[7, 10], [15, 22]]),
    case("addmm", Input=PAIR, X=SQUARE * np.nan, Y=SQUARE, Alpha=0.0, want=[[1, 10], [1, 10]]),
]
