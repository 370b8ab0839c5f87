import numpy as np

from support.harness import ByConverter, array, canonical, case, floats, ints, ragged, weight

IMAGE = floats(2, 4, 3, 5)
PAIR = array([[1.0, 3.0]])


def terms(count, dtype="float32"):
    scale, bias = (weight(floats(count, dtype=dtype, seed=seed)) for seed in (1, 2))
    return {"Scale": scale, "Bias": bias}


def batch_norm(x, channels=4, op_type="batch_norm", dtype="float32", **attrs):
    mean, variance = floats(channels, dtype=dtype), floats(channels, low=0.1, dtype=dtype)
    given = {"Mean": weight(mean), "Variance": weight(variance), "is_test": True, **attrs}
    return case(op_type, X=x, **terms(channels, dtype), **given)


def data_norm(x, **attrs):
    size, total, squares = (weight(floats(4, low=1, high=9, seed=seed)) for seed in range(3))
    return case("data_norm", X=x, BatchSize=size, BatchSum=total, BatchSquareSum=squares, **attrs)


def spectral_norm(shape, rows, columns, dtype="float32", **attrs):
    u, v = weight(floats(rows, dtype=dtype)), weight(floats(columns, dtype=dtype))
    return case("spectral_norm", Weight=floats(*shape, dtype=dtype), U=u, V=v, **attrs)


SHOWS = array([[0.0, 1.0, 2.0, 3.0], [1.0, 0.0, 0.0, 5.0]])

CASES = [
    batch_norm(IMAGE, dynamic="all"),
    batch_norm(floats(2, 3, 4), data_layout="NHWC", epsilon=1e-3),
    batch_norm(ragged(floats(3, 4), [0, 1, 3])),
    batch_norm(floats(0, 4, 2, 2)),
    batch_norm(floats(2, 4, 3, dtype="float16")),
    batch_norm(floats(2, 4, 2, 2, 3, dtype="float64"), dtype="float64"),
    batch_norm(IMAGE, is_test=False),
    batch_norm(IMAGE, is_test=False, use_global_stats=True),
    batch_norm(IMAGE, op_type="sync_batch_norm"),
    canonical(
        "batch_norm",
        array([[1.0], [3.0]]),
        *(weight([7.0]), weight([9.0]), None, None),
        epsilon=0,
        trainable_statistics=True,
        want=[[-1], [1]],
    ),
    batch_norm(IMAGE, channels=3, refused="Scale has 3 entries, and X has 4 channels"),
    batch_norm(ints(2, 4), refused=ByConverter("float dtype")),
    case("layer_norm", X=PAIR, epsilon=0.0, want=[[-1, 1]]),
    case("layer_norm", X=IMAGE, **terms(15), begin_norm_axis=2, dynamic="all"),
    case("layer_norm", X=IMAGE, Bias=weight(floats(5)), begin_norm_axis=3, dynamic="all"),
    case("layer_norm", X=ragged(floats(3, 4), [0, 0, 3]), **terms(4)),
    case("layer_norm", X=floats(0, 4), **terms(4)),
    case("layer_norm", X=floats(2, 3, 2, dtype="float64"), **terms(6, "float64")),
    case("layer_norm", X=floats(2, 6, dtype="float16"), **terms(6)),
    case("layer_norm", X=IMAGE, begin_norm_axis=4, refused="out of range"),
    case("layer_norm", X=IMAGE, **terms(4), begin_norm_axis=3, refused="cannot become"),
    case("instance_norm", X=IMAGE, **terms(4), dynamic="all"),
    case("instance_norm", X=floats(2, 3, 4, dtype="float64"), dynamic="all"),
    case("instance_norm", X=floats(2, 4), **terms(4)),
    case("instance_norm", X=floats(0, 4, 3), **terms(4)),
    case("group_norm", X=IMAGE, **terms(4), groups=2, dynamic="all"),
    case("group_norm", X=floats(2, 3, 2, 6, dtype="float64"), groups=3, data_layout="NHWC"),
    case("group_norm", X=floats(0, 4, 3), groups=2),
    case("group_norm", X=PAIR, groups=1, epsilon=0.0, want=[[-1, 1]]),
    case("group_norm", X=IMAGE, groups=3, refused="do not fit 3 groups"),
    case("affine_channel", X=IMAGE, **terms(4), data_layout="NCHW", dynamic="all"),
    case("affine_channel", X=IMAGE, **terms(5), data_layout="NHWC"),
    case("affine_channel", X=IMAGE, **terms(5)),
    case("affine_channel", X=ragged(floats(3, 4), [0, 3]), **terms(4), data_layout="NCHW"),
    data_norm(ragged(SHOWS, [0, 2])),
    data_norm(SHOWS, slot_dim=2),
    data_norm(SHOWS, enable_scale_and_shift=True, scale_w=floats(4), bias=floats(4, seed=1)),
    data_norm(
        SHOWS, slot_dim=2, enable_scale_and_shift=True, scale_w=floats(4), bias=floats(4, seed=1)
    ),
    case("lrn", X=IMAGE, n=3, alpha=0.5, dynamic="all"),
    case("lrn", X=floats(1, 2, 2, 6, dtype="float64"), alpha=0.25, k=1.0, data_format="NHWC"),
    case("lrn", X=np.ones((1, 2, 1, 1), "f"), k=2.0, alpha=1.0, beta=1.0, want=[[[[0.25]]] * 2]),
    case("lrn", X=IMAGE, n=4, refused=ByConverter("odd")),
    spectral_norm((3, 4), 3, 4),
    spectral_norm((3, 4), 3, 4, power_iters=0),
    spectral_norm((2, 3, 2, 2), 3, 8, "float64", dim=1, power_iters=3),
    spectral_norm((2, 3, 2), 2, 6, dim=2, refused=ByConverter("dim must be 0 or 1")),
    case("spectral_norm", Weight=floats(3, 4), U=floats(4), V=floats(3), dim=1),
]

UNRECORDED = {"sync_batch_norm": "Paddle has no CPU kernel"}
