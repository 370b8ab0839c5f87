"""Draws whose outcome is certain. `test_random.py` checks the distributions."""

import numpy as np

from support.harness import array, case, floats

X = floats(2, 3, 4)

CASES = [
    case("randperm", n=1, dtype=5, want=array([0.0])),
    case("randperm", n=0),
    case("randperm", n=-1, refused="must not be negative"),
    case("sampling_id", X=array([[0, 1.0, 0], [1, 0, 0], [0, 0, 0]]), want=[1, 0, 2]),
    case("sampling_id", X=array([[0.3, 0.3, 0.4]]), min=0.4, max=0.5, want=[1]),
    case("sampling_id", X=floats(0, 3)),
    case("sampling_id", X=floats(2, 1), want=[0, 0]),
    case("sampling_id", X=X, refused="must have rank 2"),
    case("random_crop", X=X, shape=[3, 4], want=X),
    case("random_crop", X=np.ones((2, 3, 4), "uint8"), shape=[2, 2], dynamic="all"),
    case("random_crop", X=X, shape=[5], refused="larger than X"),
]
