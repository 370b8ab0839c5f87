import numpy as np

from support.harness import array, canonical, case, floats, ints, ragged, weight

TABLE = weight([[1.0, 2.0], [3.0, 4.0], [np.inf, 6.0]])
WORDS = ragged([[1], [2], [0]], [0, 2], [0, 0, 3])

CASES = [
    case(
        "lookup_table",
        Ids=WORDS,
        W=TABLE,
        padding_idx=2,
        is_sparse=True,
        want=ragged([[3, 4], [0, 0], [1, 2]], [0, 2], [0, 0, 3]),
    ),
    case("lookup_table", Ids=ints(2, 3, 1), W=weight(floats(10, 4)), dynamic="all"),
    case("lookup_table", Ids=ragged(ints(0, 1), [0]), W=TABLE),
    case("lookup_table_v2", Ids=array([[1]]), W=TABLE, want=[[[3, 4]]]),
    case("lookup_table_v2", Ids=array([7, 0]), W=TABLE, padding_idx=7, want=[[0, 0], [1, 2]]),
    canonical("embedding", array(1), TABLE, padding_idx=-1, sparse=False, want=[3, 4]),
    canonical("embedding", ints(2, 3, dtype="int32"), floats(10, 4, dtype="float64")),
    canonical("embedding", ints(5, high=3), floats(3, 4, dtype="float16"), padding_idx=0),
    case("lookup_table", Ids=ints(3, 2), W=TABLE, refused="last dim of Ids must be 1"),
    case("lookup_table_v2", Ids=floats(3), W=TABLE, refused="must be integers"),
    case("lookup_table_v2", Ids=ints(3), W=floats(10), refused="must have rank 2"),
    case(
        "fused_embedding_seq_pool",
        Ids=ragged([[[0], [1]], [[2], [1]], [[1], [0]]], [0, 2, 2, 3]),
        W=TABLE,
        padding_idx=2,
        want=[[1, 2, 6, 8], [0, 0, 0, 0], [3, 4, 1, 2]],
    ),
    case("fused_embedding_seq_pool", Ids=ragged(ints(0, 1), [0]), W=TABLE),
    case("fused_embedding_seq_pool", Ids=WORDS, W=TABLE, combiner="max", refused="one of 'sum'"),
]
