import numpy as np

from support.harness import array, canonical, case, floats

X = floats(2, 3, 4)
TIED = array([[1.0, 3.0, 3.0]])
TOP, GRAD = array([3.0]), array([2.0])

CASES = [
    canonical("sum_grad", X, floats(3), [0, -1], dynamic="all"),
    canonical("mean_grad", X, floats(2, 1, 4), [1], keepdim=True, dynamic="all"),
    canonical("mean_grad", array(1.0), array(3.0), want=3),
    case("mean_grad", X=floats(2, 2), Out_GRAD=GRAD, release=(1, 8), want=[[0.5, 0.5]] * 2),
    case("reduce_sum_grad", X=X, Out_GRAD=GRAD, dim=[1], reduce_all=True),
    canonical("max_grad", TIED, TOP, GRAD, [1], want=[[0, 1, 1]]),
    canonical("min_grad", -TIED, -TOP, GRAD, [1], release=(3, 0), want=[[0, 2, 2]]),
    canonical("amax_grad", TIED, TOP, GRAD, axis=[1], release=(3, 0), want=[[0, 1, 1]]),
    canonical("amin_grad", -TIED, -TOP, GRAD, axis=[], want=[[0, 1, 1]]),
    canonical("logsumexp_grad", X, floats(2, 4, low=2, high=3), floats(2, 4), axis=[1]),
    canonical("frobenius_norm_grad", array([3.0, -4.0]), array(5.0), array(5.0), want=[3, -4]),
    *(
        canonical("p_norm_grad", TIED, TOP, GRAD, porder=order)
        for order in (0, 1, 2, 3.5, np.inf, -np.inf)
    ),
    canonical("p_norm_grad", TIED * 0, TOP * 0, GRAD, want=[[0, 0, 0]]),
    canonical("cumsum_grad", TIED, TIED, 1, exclusive=True, want=[[6, 3, 0]]),
    canonical("softmax_grad", floats(2, 3, 4, low=0, high=1), X, axis=1),
    canonical("log_softmax_grad", floats(2, 3, 4, high=0), X),
]
