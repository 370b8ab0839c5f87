"""Draws whose outcome is certain. `test_random.py` checks the distributions."""

from support.harness import array, canonical, case, floats

BATCH = floats(2, 3)

CASES = [
    case("uniform_random", ShapeTensor=array([2]), min=3.0, max=3.0, dynamic=(), want=[3, 3]),
    case("uniform_random", shape=[2], diag_num=1, refused="diag_num = 1 is not supported"),
    case("gaussian_random", shape=[], mean=2.0, std=0.0, dtype=6, want=array(2, "float64")),
    case("randint", shape=[2], low=-4, high=-3, want=[-4, -4]),
    case("randint", shape=[2], low=1, high=1, refused="must be below high"),
    case("bernoulli", X=array([0.0, 1.0]), want=[0, 1]),
    case("multinomial", X=array([[0, 2.0], [1, 0]]), want=[[1], [0]]),
    canonical("multinomial", array([0, 2.0]), num_samples=3, replacement=True, want=[1, 1, 1]),
    case("uniform_random_batch_size_like", Input=BATCH, shape=[-1], min=1, max=1, want=[1, 1]),
    case("gaussian_random_batch_size_like", Input=BATCH, shape=[-1], std=0, want=[0, 0]),
]
