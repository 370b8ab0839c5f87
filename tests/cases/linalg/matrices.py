from support.harness import array, case, floats, ints

SQUARE = array([[1.0, 2.0], [2.0, 5.0]])
SINGULAR = array([[1.0, 2.0], [2.0, 4.0]], "float64")

CASES = [
    case("trace", Input=SQUARE, offset=-1, dim1=-2, dim2=-1, release=(1, 8), want=[2]),
    case("trace", Input=SQUARE, offset=5, want=0),
    case("trace", Input=ints(4, 2, 5, dtype="int32"), offset=1, axis1=2, axis2=0, dynamic="all"),
    case("determinant", Input=floats(2, 3, 3), dynamic="all"),
    case("determinant", Input=SINGULAR, want=0),
    case("determinant", Input=floats(2, 5, 5, dtype="float64"), dynamic="all"),
    case("determinant", Input=floats(2, 3), refused="must be square"),
    case("inverse", Input=array([[0.0, 2.0], [4.0, 0.0]]), want=[[0, 0.25], [0.5, 0]]),
    case("inverse", Input=floats(2, 1, 9, 9, dtype="float64"), dynamic="all"),
    case("inverse", Input=floats(0, 3, 3)),
    case("matrix_power", X=SQUARE, n=-2, want=[[29, -12], [-12, 5]]),
    case("matrix_power", X=floats(2, 3, 3, dtype="float64"), n=6),
    case("matrix_power", X=floats(2, 3, 3), n=0, dynamic="all"),
    *(
        case(
            "trace",
            Input=array([[1, 2], [3, 4]]),
            offset=1,
            axis1=1,
            axis2=0,
            sorts_axes=sorts,
            want=want,
        )
        for sorts, want in [(False, 3), (True, 2)]
    ),
]
