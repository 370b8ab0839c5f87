import numpy as np

from support.harness import ByConverter, case, floats, ragged, weight


def texts(*lengths, width=1):
    return ragged(floats(sum(lengths), width), np.cumsum([0, *lengths]))


def matrices(channels, heights, widths, values=None):
    sizes = channels * np.multiply(heights, widths).astype(int)
    x = texts(*sizes) if values is None else ragged(np.c_[values].astype("f"), texts(*sizes).lod[0])
    return {"X": x, "ROW": texts(*heights), "COLUMN": texts(*widths)}


UNEVEN = ([3, 0, 5, 2], [4, 2, 1, 0])

CASES = [
    case(
        "match_matrix_tensor",
        X=ragged([[1.0], [2.0], [3.0]], [0, 1, 3]),
        Y=ragged([[1.0], [10.0], [100.0]], [0, 2, 3]),
        W=weight([[[1.0], [2.0]]]),
        dim_t=2,
        want=(
            ragged(np.c_[[1, 10, 2, 20, 200, 300, 400, 600]], [0, 4, 8]),
            [[1], [2], [2], [4], [3], [6]],
        ),
    ),
    case(
        "match_matrix_tensor",
        X=texts(35, 0, 16, 2, width=3),
        Y=texts(17, 2, 33, 0, width=3),
        W=floats(3, 2, 3),
        dim_t=2,
        dynamic="all",
    ),
    case("match_matrix_tensor", X=texts(), Y=texts(), W=floats(1, 1, 1)),
    case(
        "var_conv_2d",
        **matrices(1, [2], [2], [1, 2, 3, 4]),
        W=weight([[1000.0, 100.0, 10.0, 1.0]]),
        KernelH=2,
        KernelW=2,
        want=ragged([[1], [12], [103], [1234]], [0, 4]),
    ),
    case(
        "var_conv_2d",
        **matrices(2, *UNEVEN),
        W=weight(floats(3, 24)),
        InputChannel=2,
        OutputChannel=3,
        KernelH=3,
        KernelW=4,
        StrideH=2,
        StrideW=3,
    ),
    case("var_conv_2d", **matrices(1, [], []), W=weight([[2.0]])),
    case(
        "sequence_topk_avg_pooling",
        **matrices(2, [2, 1], [2, 0], [1, 3, 4, 4, -2, -6, 8, 0]),
        topks=[1, 4],
        channel_num=2,
        want=ragged([[3, 1, -2, -2], [4, 2, 8, 2], [0, 0, 0, 0]], [0, 2, 3]),
    ),
    case("sequence_topk_avg_pooling", **matrices(3, *UNEVEN), topks=[1, 2, 3], channel_num=3),
    case("sequence_topk_avg_pooling", **matrices(1, [], []), topks=[2], channel_num=1),
    case("match_matrix_tensor", X=texts(1), Y=texts(1), W=floats(1, 2, 1), refused="W must be"),
    case(
        "match_matrix_tensor",
        X=texts(1),
        Y=texts(1, width=2),
        W=floats(1, 1, 2),
        refused="the same width",
    ),
    case("var_conv_2d", **matrices(1, [1], [1]), W=weight(floats(1, 2)), refused="W must have"),
    case(
        "sequence_topk_avg_pooling",
        **matrices(1, [1], [1]),
        topks=[0],
        channel_num=1,
        refused=ByConverter("at least 1"),
    ),
]
