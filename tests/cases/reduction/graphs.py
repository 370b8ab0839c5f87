import numpy as np

from support.harness import array, canonical, case, floats, ints, weight

NODES = array([[1.0], [2.0], [4.0]])
SOURCES, TARGETS = array([0, 1, 2]), array([1, 1, 0])
EDGES = {"Src_index": SOURCES, "Dst_index": TARGETS}
ALL = (1, 1, 1)


def reindexed(x, neighbors, count, **others):
    return canonical("reindex_graph", x, neighbors, count, None, None, fetch=ALL, **others)


CASES = [
    case(
        "graph_send_recv",
        X=array([1, -2, -3]),
        Src_index=array([0, 1, 2]),
        Dst_index=array([1, 1, 0]),
        reduce_op="MEAN",
        out_size=[4],
        want=[-3, 0, 0, 0],
    ),
    canonical(
        "send_u_recv",
        floats(5, 2, 3),
        ints(9, high=5),
        ints(9, high=4),
        np.int64(0),
        reduce_op="MAX",
    ),
    *(
        case(
            "graph_send_ue_recv",
            X=NODES,
            Y=array([[3.0], [-1.0], [2.0]]),
            **EDGES,
            message_op=message,
            reduce_op=reduction,
            want=want,
        )
        for message, reduction, want in (
            ("ADD", "SUM", [[6], [5], [0]]),
            ("ADD", "MEAN", [[6], [2.5], [0]]),
            ("MUL", "MAX", [[8], [3], [0]]),
            ("MUL", "MIN", [[8], [-2], [0]]),
        )
    ),
    # Features broadcast apart from the first axis.
    canonical("send_ue_recv", floats(3, 2, 1), floats(3, 4), SOURCES, TARGETS, np.int64(5)),
    canonical("send_ue_recv", floats(3, 2), floats(3), SOURCES, TARGETS, dynamic="all"),
    canonical("send_ue_recv", ints(3, dtype="int32"), ints(3, dtype="int32"), SOURCES, TARGETS),
    canonical("send_ue_recv", floats(3, 2), floats(0, 2), ints(0), ints(0), reduce_op="MAX"),
    case("graph_send_ue_recv", X=NODES, Y=floats(2, 1), **EDGES, refused="a row for each edge"),
    canonical("send_uv", NODES, NODES * 10, SOURCES, TARGETS, want=[[21], [22], [14]]),
    canonical("send_uv", floats(3), floats(2, 2, 3), SOURCES, TARGETS, message_op="MUL"),
    case("graph_send_uv", x=NODES, y=NODES, src_index=ints(0), dst_index=ints(0)),
    canonical("send_uv", NODES, NODES, SOURCES, weight([0, 1, 3]), refused="out of range"),
    canonical("send_uv", NODES, NODES, SOURCES, array([0]), refused="two ends"),
    reindexed(
        array([5, 9, 2], "int32"),
        array([8, 9, 5, 4, 8], "int32"),
        array([2, 0, 3], "int32"),
        want=([3, 1, 0, 4, 3], [0, 0, 2, 2, 2], [5, 9, 2, 8, 4]),
    ),
    # Two kinds of edge. A node that is listed twice goes by its later place.
    reindexed(
        array([5, 9, 5]),
        array([8, 5, 9, 4, 8]),
        array([1, 0, 1, 2, 1, 0], "int32"),
        want=([3, 2, 1, 4, 3], [2, 2, 2, 2, 1], [5, 9, 5, 8, 4]),
    ),
    case("graph_reindex", X=array([7]), Neighbors=ints(0), Count=array([0]), want=([], [], [7])),
    reindexed(array([7]), array([1, 2]), weight([1], "int32"), refused="add up"),
]
