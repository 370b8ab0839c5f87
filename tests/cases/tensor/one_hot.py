from support.harness import ByConverter, array, canonical, case, ints, ragged, weight

CASES = [
    case(
        "one_hot",
        X=ragged([[2], [0]], [0, 2]),
        depth=3,
        want=ragged([[0, 0, 1], [1, 0, 0]], [0, 2]),
    ),
    case("one_hot", X=ints(2, 2), depth=10, refused="last size of X must be 1"),
    case(
        "one_hot_v2",
        X=array([-1, 1, 2], "int32"),
        depth_tensor=array(2, "int32"),
        dtype=3,
        allow_out_of_range=True,
        want=array([[0, 0], [0, 1], [0, 0]]),
    ),
    canonical("one_hot", ints(0, 2), weight(4)),
    canonical("one_hot", array(1), weight(2), want=[0, 1]),
    canonical("one_hot", weight([3]), weight(3), refused="from 0 to the depth"),
    case(
        "shard_index",
        X=array([[0], [5], [6], [10]]),
        index_num=11,
        nshards=2,
        shard_id=1,
        want=[[-1], [-1], [0], [4]],
    ),
    case(
        "shard_index",
        X=ints(2, 1),
        index_num=9,
        nshards=2,
        shard_id=2,
        refused=ByConverter("of 2 shards"),
    ),
]
