import numpy as np

from support.harness import array, canonical, case, floats, ints, ragged

GRID = array([[1, 2, 3], [4, 5, 6]])
PLACES = array([[0, 0, -1], [1, 1, 1]])
UPDATES = array([[10, 20, 30], [-1, -2, -4]])
TWICE = array([0, 0])
# For each reduction: the result with the input's own elements, and without them.
PUT = {
    "assign": ([[20, 2, 30], [4, -4, 6]], [[20, 2, 30], [4, -4, 6]]),
    "add": ([[31, 2, 33], [4, -2, 6]], [[30, 2, 30], [4, -7, 6]]),
    "mul": ([[200, 2, 90], [4, -40, 6]], [[200, 2, 30], [4, -8, 6]]),
    "mean": ([[10, 2, 16], [4, -1, 6]], [[15, 2, 30], [4, -3, 6]]),
    "amax": ([[20, 2, 30], [4, 5, 6]], [[20, 2, 30], [4, -1, 6]]),
    "amin": ([[1, 2, 3], [4, -4, 6]], [[10, 2, 30], [4, -4, 6]]),
}


def _put(x, updates, **more):
    return canonical("put_along_axis", x, PLACES, updates, axis=1, **more)


CASES = [
    case("scatter", X=GRID, Ids=TWICE, Updates=UPDATES, want=[[-1, -2, -4], [4, 5, 6]]),
    case(
        "scatter",
        X=GRID,
        Ids=array([[0], [0]], "int32"),
        Updates=UPDATES,
        overwrite=False,
        want=[[9, 18, 26], [4, 5, 6]],
    ),
    case(
        "scatter",
        X=GRID,
        Ids=array([-1]),
        Updates=UPDATES,
        release=(3, 0),
        want=[[1, 2, 3], [10, 20, 30]],
    ),
    case("scatter", X=GRID, Ids=array(1), Updates=UPDATES[0]),
    case("scatter", X=GRID, Ids=ints(0), Updates=ints(0, 3), overwrite=False),
    case("scatter", X=floats(0, 3), Ids=ints(0), Updates=floats(0, 3), dynamic="all"),
    case(
        "scatter",
        X=GRID,
        Ids=array([0, 1, 0]),
        Updates=UPDATES,
        refused="Updates must have the shape",
    ),
    case(
        "index_add",
        X=GRID,
        Index=array([0, 0, -1]),
        AddValue=UPDATES,
        axis=-1,
        release=(3, 0),
        want=[[31, 2, 33], [1, 5, 2]],
    ),
    case(
        "scatter_nd_add",
        X=GRID,
        Index=array([[0, 1], [0, -2]], "int32"),
        release=(3, 0),
        Updates=array([5, 7]),
        dynamic="all",
        want=[[1, 14, 3], [4, 5, 6]],
    ),
    case("scatter_nd_add", X=GRID, Index=ints(2, 0), Updates=ints(2, 2, 3)),
    case("scatter_nd_add", X=floats(3, 2), Index=ints(0, 1), Updates=floats(0, 2)),
    case(
        "scatter_nd_add",
        X=floats(3, dtype="float16"),
        Index=array([1]),
        Updates=floats(dtype="float16"),
        dynamic=(),
    ),
    case("index_put", x=GRID, indices=[TWICE], value=UPDATES, want=[[-1, -2, -4], [4, 5, 6]]),
    case("index_put", x=GRID, indices=[GRID > 4], value=array([0]), accumulate=True, dynamic=()),
    case("index_put", x=GRID, indices=[GRID > 4], value=array([7, 8])),
    case("index_put", x=GRID, indices=[array([True, False])], value=UPDATES[0]),
    canonical(
        "index_put",
        GRID,
        [array([0, 1]), array([True, False, True])],
        array([8, 9]),
        want=[[8, 2, 3], [4, 5, 9]],
    ),
    canonical("index_put", GRID, [TWICE], array([1, 2]), refused="size 2 cannot fill 3"),
    *(
        _put(GRID, UPDATES, reduce=reduce, include_self=include_self, want=want)
        for reduce, wants in PUT.items()
        for include_self, want in zip((True, False), wants, strict=True)
    ),
    *(_put(floats(2, 3), floats(2, 3, seed=1), reduce=reduce, dynamic="all") for reduce in PUT),
    _put(GRID, UPDATES, reduce="mean", release=(3, 0), want=[[10, 2, 16], [4, 0, 6]]),
    _put(array([[1.0, 2, np.nan], [4, 5, 6]]), array([[np.nan, 7, 8]] * 2), reduce="amax"),
    case("put_along_axis", Input=GRID, Index=PLACES[:, :1], Value=UPDATES, Axis=1),
    canonical(
        "masked_fill", GRID[0], array([[True], [False]]), array(9), want=[[9] * 3, [1, 2, 3]]
    ),
    # A maximum starts from the element, or else from the first value, and keeps a NaN only there.
    *(
        canonical(
            "put_along_axis",
            array([[1, np.nan, 1, 1, 1]]),
            array([[0, 1, 2, 2, 3, 3]]),
            array([[np.nan, 5, np.nan, 5, 5, np.nan]]),
            axis=1,
            reduce="amax",
            include_self=include_self,
            want=[want],
        )
        for include_self, want in [(True, [1, np.nan, 5, 5, 1]), (False, [np.nan, 5, np.nan, 5, 1])]
    ),
    # So many writers that a device which lets them race is unlikely to keep the last.
    canonical("scatter", array([0]), np.zeros(5000, "int64"), np.arange(5000), want=[4999]),
    canonical("index_put", array([0]), [np.zeros(5000, "int64")], np.arange(5000), want=[4999]),
    canonical(
        "put_along_axis",
        array([0, 0]),
        np.arange(5000) % 4 - 2,
        np.arange(5000),
        axis=0,
        want=[4998, 4999],
    ),
    *(
        canonical(
            op_type,
            ragged([1, 2], [0, 1, 2]),
            index,
            array([7]),
            want=ragged([7, 2], [0, 1, 2]),
            **attrs,
        )
        for op_type, index, attrs in [
            ("scatter", array([0]), {}),
            ("index_put", [array([0])], {}),
            ("put_along_axis", array([0]), {"axis": 0}),
        ]
    ),
]
