from harness import array, canonical, case, floats, ints, ragged, weight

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
    canonical("matmul", SQUARE, ints(2, 2), refused="one dtype"),
]
