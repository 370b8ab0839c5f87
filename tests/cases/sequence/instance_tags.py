from support.harness import array, case, ints, ragged

X = [[1.0], [2.0], [3.0], [4.0]]
TAGS = ragged([[1], [2], [2], [3], [5]], [0, 1, 2, 4, 5])


def filtered(ins, wanted, tags=TAGS, **more):
    return case("filter_by_instag", Ins=ins, Ins_tag=tags, Filter_tag=wanted, **more)


CASES = [
    filtered(
        ragged(X, [0, 1, 1, 3, 4]),
        array([5, 2, 5]),
        is_lod=True,
        want=(ragged(X[1:], [0, 0, 2, 3]), [[1]] * 3, [[0, 1, 0], [0, 1, 2], [2, 3, 1]]),
    ),
    filtered(
        ragged(X, [0, 0, 1, 3, 4]),
        array([1, 5]),
        is_lod=True,
        want=(ragged(X[3:], [0, 0, 1]), [[1]] * 2, [[0, 3, 0], [0, 3, 1]]),
    ),
    filtered(ints(4, 3), array([3, 1]), is_lod=False),
    filtered(
        array(X),
        array([9]),
        is_lod=False,
        out_val_if_empty=7,
        want=(ragged([[7.0]], [0, 1]), [[0]], [[0, 1, 1]]),
    ),
    filtered(array(X), ints(0), is_lod=False),
    filtered(ints(0, 2), array([1]), ragged(ints(0, 1), [0]), is_lod=False),
    filtered(array(X), array([1]), is_lod=True, refused="LoD"),
]
