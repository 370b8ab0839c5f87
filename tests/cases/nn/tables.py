import numpy as np

from support.harness import ByConverter, array, canonical, case, ints, ragged, weight

ROWS, VALUES = weight([907, 3, 41, 3]), weight([[1.0], [2.0], [3.0], [4.0]])
# The second float of levels is a signalling NaN, whose bits must not change.
LEVELS = np.uint8([[0, 1, 128, 255], [1, 0, 128, 127]]).view("float32")
PACKED = np.hstack([np.float32([[0, 256], [-1, 1]]), LEVELS])
TREE = [[0, 0, 0, 2, 3], [0, 1, 0, 2, 3], [5, 1, 1, 0, 3], [0, 1, 1, 1, 0]]


def selected(ids, **attrs):
    return canonical("lookup_selected_rows", ids, VALUES, ROWS, **attrs)


CASES = [
    selected(ragged([41, 3, 907], [0, 3]), want=ragged([[3.0], [2.0], [1.0]], [0, 3])),
    selected(array([[5], [41]]), padding_idx=5, drops_last_axis=True, want=[[0], [3]]),
    selected(ints(0, 2)),
    canonical("lookup_selected_rows", array([7]), weight([[2.0]]), weight([7]), want=[[2]]),
    case(
        "lookup_table_dequant",
        W=weight(PACKED),
        Ids=ragged([[1], [0]], [0, 2]),
        want=ragged([[-127 / 128, -1, 0, -1 / 128], [0, 1, 128, 255]], [0, 2]),
    ),
    canonical("lookup_table_dequant", weight(PACKED), ints(2, 3, 1, high=2), padding_idx=1),
    case("lookup_table_dequant", W=PACKED, Ids=array([[0]]), refused=ByConverter("be a weight")),
    case(
        "tdm_child",
        X=ragged([1, 3, 2, 0], [0, 1, 4]),
        TreeInfo=weight(TREE),
        child_nums=2,
        dtype=3,
        want=([[2, 3], [1, 0], [0, 0], [0, 0]], [[1, 0], [0, 0], [0, 0], [0, 0]]),
    ),
    canonical(
        "tdm_child", ints(3, 2, high=4, dtype="int32"), array(TREE), child_nums=1, fetch=(1, 1)
    ),
    case("tdm_child", X=array([1]), TreeInfo=weight(TREE), child_nums=3, refused="too short"),
]
