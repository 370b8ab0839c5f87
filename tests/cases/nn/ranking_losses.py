import numpy as np

from support.harness import array, canonical, case, floats, ints, ragged, weight

SCORES = array([[2.0], [0.5], [0.5], [3.0]])
LABELS = array([[1.0], [1.0], [0.0], [0.0]])

CASES = [
    case("hinge_loss", Logits=SCORES, Labels=LABELS, want=[[0], [0.5], [1.5], [4]]),
    canonical("hinge_loss", floats(0, 1), floats(0, 1)),
    canonical("hinge_loss", SCORES, floats(1, 1), refused="Labels must have the shape"),
    case("modified_huber_loss", X=SCORES, Y=LABELS, want=[[0], [0.25], [2.25], [12]]),
    case(
        "margin_rank_loss",
        X1=SCORES,
        X2=LABELS,
        Label=array([[1.0], [1.0], [-1.0], [1.0]]),
        margin=1.0,
        want=([[0], [1.5], [1.5], [0]], [[0], [1], [1], [0]]),
    ),
    case("rank_loss", Label=LABELS, Left=SCORES, Right=SCORES, want=[[np.log(2)]] * 4),
    case("rank_loss", Label=floats(4), Left=SCORES, Right=floats(4, seed=1), dynamic="all"),
    case("rank_loss", Label=LABELS, Left=SCORES, Right=floats(4, 2), refused="Right must have"),
    case(
        "bpr_loss",
        X=ragged([[1.0, 1, 1], [0, 100, -100]], [0, 2]),
        Label=array([[2], [0]]),
        want=ragged([[np.log(2)], [np.log(1e20) / 2]], [0, 2]),
    ),
    case(
        "bpr_loss", X=floats(2, 2, 3, dtype="float64"), Label=ints(2, 2, 1, high=3), dynamic="all"
    ),
    case("bpr_loss", X=floats(0, 3), Label=ints(0, 1)),
    case("bpr_loss", X=floats(1, 3), Label=weight([[3]]), refused="not a class"),
]
