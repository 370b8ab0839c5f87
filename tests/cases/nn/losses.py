import numpy as np

from support.harness import array, canonical, case, floats, ints, ragged, weight

SCORES = floats(3, 4)
CHANCES = floats(3, 4, low=0, high=1)
TARGETS = floats(3, 4, low=0, high=1, seed=1)
LABELS = array([[2], [1], [0]])
WEIGHTS = floats(3, 4, low=0.5, seed=2)


def with_softmax(logits, label, **attrs):
    return case("softmax_with_cross_entropy", Logits=logits, Label=label, dynamic="all", **attrs)


def with_sigmoid(label, **attrs):
    return case("sigmoid_cross_entropy_with_logits", X=SCORES * 20, Label=label, **attrs)


CASES = [
    case("bce_loss", X=CHANCES.astype("float64"), Label=TARGETS.astype("float64")),
    case("bce_loss", X=array([0.0, 1.0, 1.0]), Label=array([1.0, 0.0, 1.0]), want=[100, 100, 0]),
    case(
        "huber_loss", X=array([[0.0], [5.0]]), Y=array([[1.0], [1.0]]), delta=2.0, want=[[0.5], [6]]
    ),
    case("huber_loss", X=ragged(SCORES, [0, 3]), Y=TARGETS, delta=0.5),
    *(
        case("kldiv_loss", X=SCORES, Target=TARGETS - 0.2, reduction=reduction, dynamic="all")
        for reduction in ("none", "sum", "mean", "batchmean")
    ),
    case("kldiv_loss", X=SCORES, Target=TARGETS, release=(1, 8)),
    canonical("kldiv_loss", SCORES.astype("float64"), TARGETS.astype("float64"), log_target=True),
    *(
        case("nll_loss", X=SCORES, Label=LABELS[:, 0], Weight=WEIGHTS[0], ignore_index=1, **options)
        for options in [{"reduction": "none"}, {"reduction": "sum"}, {}, {"release": (1, 8)}]
    ),
    case("nll_loss", X=floats(2, 3, 2, 2, dtype="float64"), Label=ints(2, 2, 2, high=3)),
    case("nll_loss", X=SCORES, Label=array([-100] * 3), want=(0, 0)),
    case("nll_loss", X=SCORES, Label=weight([0, 4, 1]), refused="neither a class nor ignore_index"),
    case("label_smooth", X=array([[1.0, 0.0]]), epsilon=0.5, dynamic="all", want=[[0.75, 0.25]]),
    case("label_smooth", X=ragged(TARGETS, [0, 3]), PriorDist=CHANCES[:1], epsilon=0.1),
    with_sigmoid(TARGETS),
    with_sigmoid(TARGETS.round(), ignore_index=0, normalize=True),
    with_sigmoid(TARGETS, pos_weight=WEIGHTS),
    canonical("sigmoid_cross_entropy_with_logits", SCORES, TARGETS, WEIGHTS),
    with_softmax(ragged(SCORES, [0, 1, 3]), LABELS, ignore_index=1),
    with_softmax(SCORES.astype("float64"), TARGETS.astype("float64"), soft_label=True, axis=0),
    with_softmax(floats(2, 3, 4), ints(2, 1, 4, high=3, dtype="int32"), axis=1),
    with_softmax(CHANCES, LABELS, use_softmax=False),
    with_softmax(array([[0.0, 1000.0]]), array([[0]]), want=([[0, 1]], [[64]])),
    canonical("cross_entropy_with_softmax", SCORES * 99, LABELS, fetch=(1, 1)),
    with_softmax(SCORES, ints(3, 2), refused="one class for each sample"),
    case("cross_entropy", X=array([[0.0, 1.0]]), Label=array([[0]]), want=np.float32([[1e20]])),
    case("cross_entropy", X=CHANCES, Label=TARGETS, soft_label=True, release=(1, 8)),
    case("cross_entropy", X=CHANCES, Label=LABELS[:, 0], release=(1, 8)),
    case("cross_entropy2", X=ragged(CHANCES, [0, 3]), Label=LABELS, ignore_index=2, release=(1, 8)),
    case(
        "log_loss",
        Predicted=ragged([[0.5], [0.5]], [0, 2]),
        Labels=array([[1.0], [0.0]]),
        epsilon=0.5,
        want=ragged([[0], [0]], [0, 2]),
    ),
    canonical("log_loss", floats(3, 1, low=0, high=1), floats(3, 1), epsilon=1e-4),
    case("smooth_l1_loss", X=array([[0.5, 3.0]]), Y=array([[0.0, 0.0]]), want=[[2.625]]),
    case(
        "smooth_l1_loss",
        X=floats(3, 2, 2),
        Y=floats(3, 2, 2, seed=1),
        InsideWeight=floats(3, 2, 2, seed=2),
        OutsideWeight=floats(3, 2, 2, seed=3),
        sigma=1.5,
        dynamic="all",
    ),
    case("smooth_l1_loss", X=floats(0, 2), Y=floats(0, 2)),
    case(
        "smooth_l1_loss",
        X=floats(1, 2),
        Y=floats(1, 2),
        InsideWeight=floats(1, 2),
        refused="needs an OutsideWeight",
    ),
    case("squared_l2_distance", X=array([[1.0, 2], [4, 6]]), Y=array([[1.0, 2]]), want=[[0], [25]]),
    case("squared_l2_distance", X=floats(3, 2, 2), Y=floats(3, 1, 4), dynamic="all"),
    case("squared_l2_distance", X=floats(1, 2), Y=floats(3, 2), refused="cannot fill"),
    *(
        case("identity_loss", X=array([1.0, 3.0]), reduction=reduction, want=want)
        for reduction, want in enumerate([4, 2, [1, 3]])
    ),
    case(
        "sigmoid_focal_loss",
        X=np.zeros((3, 2), "float32"),
        Label=array([[2], [0], [-1]], "int32"),
        FgNum=array([0], "int32"),
        want=array([[3.0, 1], [3, 3], [0, 0]]) * float(np.log(2) / 16),
    ),
    case(
        "sigmoid_focal_loss",
        X=array([[-100, 100, 0.3], [100, -100, -2]], "float64"),
        Label=array([[3], [1]], "int32"),
        FgNum=array([3], "int32"),
        gamma=1.5,
        alpha=0.5,
    ),
    case(
        "teacher_student_sigmoid_loss",
        X=floats(6, 1) * 10,
        Label=array([[-2], [-1], [0], [0.3], [1], [1.6]]),
    ),
]
