"""Draws whose outcome is certain. `test_random.py` checks the distributions."""

from support.harness import array, canonical, case, floats

X, EMPTY = floats(2), floats(0, 3)
LOGITS = array([[0, 200.0], [200, 0], [0, 200]])
PICKED = [[0, 1], [1, 0], [0, 1]]

CASES = [
    case("uniform_random_inplace", X=X, min=2.0, max=2.0, want=[2, 2]),
    case("gaussian_inplace", x=X, mean=3.0, std=0.0, want=[3, 3]),
    case("truncated_gaussian_random", shape=[2], mean=5.0, std=1e-9, want=[5, 5]),
    canonical("truncated_gaussian_random", shape=[2], a=1.0, b=1.0, want=[1, 1]),
    case("truncated_gaussian_random", shape=[2], std=-1.0, refused="std must be above 0"),
    canonical("exponential", X, lam=1e12, want=[0, 0]),
    canonical("exponential", X, lam=0.0, refused="must be above 0"),
    case("gumbel_softmax", X=LOGITS, want=PICKED),
    case("gumbel_softmax", X=LOGITS.T, hard=True, axis=0, want=array(PICKED, "float32").T),
    case("gumbel_softmax", X=array(3.0), want=1),
    case("gumbel_softmax", X=EMPTY, hard=True),
    case("gumbel_softmax", X=X, temperature=0.0, refused="must be above 0"),
    canonical("standard_gamma", array([1e-20, 0]), want=[0, 0]),
    canonical("standard_gamma", EMPTY),
    case("dirichlet", Alpha=array([[2.0], [0.1]]), want=[[1], [1]]),
    case("poisson", X=array([0.0, 1e-20]), want=[0, 0]),
    case("poisson", X=EMPTY),
    canonical("binomial", array([5.0, 5, 0]), array([0, 1, 0.5]), want=[0, 5, 0]),
]
