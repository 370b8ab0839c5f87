from support.harness import array, canonical, case, floats

X, Y, GRAD = floats(2, 1, 4, low=0.5), floats(3, 1, low=0.5), floats(2, 3, 4)
TIES = array([1.0, 2.0, 3.0]), array([2.0, 2.0, 2.0]), array([1.0, 1.0, 1.0])
BOTH, THREE = (1, 1), (1, 1, 1)


def product(x, y, out, **attrs):
    tensors = floats(*x), floats(*y, seed=1), floats(*out, seed=2)
    steps = floats(*x, seed=3), floats(*y, seed=4)
    return [
        canonical("matmul_grad", *tensors, fetch=BOTH, **attrs),
        canonical("matmul_double_grad", *tensors, *steps, fetch=THREE, **attrs),
    ]


CASES = [
    *(
        canonical(f"{name}_grad", X, Y, GRAD, fetch=BOTH, dynamic="all")
        for name in ("add", "subtract", "multiply", "elementwise_pow", "maximum", "atan2")
    ),
    canonical("divide_grad", X, Y, None, GRAD, fetch=BOTH),
    canonical("add_grad", floats(0, 3), floats(1, 3), floats(0, 3), fetch=BOTH),
    canonical("multiply_grad", array(2.0), GRAD, GRAD, fetch=BOTH),
    case("elementwise_mul_grad", X=GRAD, Y=floats(3), Out_GRAD=GRAD, axis=1),
    canonical("minimum_grad", *TIES, fetch=BOTH, want=([1, 0.5, 0], [0, 0.5, 1])),
    canonical("maximum_grad", *TIES, fetch=BOTH, release=(3, 0), want=([0, 0, 1], [1, 1, 0])),
    canonical("where_grad", GRAD > 0, X, GRAD, GRAD, fetch=BOTH),
    canonical("add_double_grad", Y, GRAD, None, Y),
    canonical("subtract_double_grad", Y, GRAD, X, Y),
    canonical("subtract_double_grad", X, GRAD, Y, X, refused="wrong sign"),
    canonical("multiply_double_grad", X, Y, GRAD, X, None, fetch=THREE),
    canonical("divide_double_grad", Y, GRAD, GRAD, None, X, Y, fetch=THREE),
    *product((2, 3), (3, 4), (2, 4)),
    *product((2, 4, 3), (5, 4), (2, 3, 5), transpose_x=True, transpose_y=True),
    *product((2, 1, 3, 4), (5, 4, 2), (2, 5, 3, 2), dynamic="all"),
    *product((4,), (2, 4, 3), (2, 3)),
    *product((2, 3, 4), (4,), (2, 3)),
    *product((4,), (4,), ()),
    canonical("bmm_grad", GRAD, floats(2, 4, 5), floats(2, 3, 5), fetch=BOTH),
    case("mul_grad", X=GRAD, Y=floats(12, 5), Out_GRAD=floats(2, 5)),
    case("mul_grad_grad", X=GRAD, Y=floats(12, 5), DOut=floats(2, 5), DDX=floats(2, 3, 4, seed=1)),
]
