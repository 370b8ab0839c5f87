from support.harness import array, canonical, case, floats, ints, ragged, weight

GRID = array([[0, 1, 2], [3, 4, 5]])

CASES = [
    case("gather", X=GRID, Index=array([[1], [1]], "int32"), want=[[3, 4, 5], [3, 4, 5]]),
    case("gather", X=GRID, Index=array(-1), Axis=weight([1]), release=(3, 0), want=[2, 5]),
    case("gather", X=floats(0, 3), Index=ints(0)),
    case("gather", X=GRID, Index=ints(2, 2), refused="a vector or a column"),
    case("gather", X=GRID, Index=floats(2), refused="int32 or int64"),
    case("index_select", X=ragged(GRID, [0, 2]), Index=array([2, 0]), dim=-1),
    case("gather_nd", X=GRID, Index=array([[1, 2], [0, -2]], "int32"), release=(3, 0), want=[5, 1]),
    case("gather_nd", X=GRID, Index=ints(4, 2, 1, high=2)),
    case("gather_nd", X=GRID, Index=ints(4, 0)),
    case("gather_nd", X=floats(0, 3, 2), Index=ints(0, 2)),
    case("take_along_axis", Input=GRID, Index=array([[1, 0]]), Axis=0, want=[[3, 1]]),
    case("index_sample", X=GRID, Index=array([[2, 2], [0, 1]], "int32"), want=[[2, 2], [3, 4]]),
    case("masked_select", X=GRID, Mask=array([True, False, True]), want=[0, 2, 3, 5]),
    case("masked_select", X=floats(0, 2), Mask=floats(0, 2) > 0),
    case("where_index", Condition=array([[0, 1e-60], [2, 0]], "float64"), want=[[0, 1], [1, 0]]),
    case("where_index", Condition=GRID < 0, want=ints(0, 2)),
    canonical("nonzero", array(3.0), want=ints(1, 0)),
    case("multiplex", X=[GRID, -GRID], Ids=array([[1], [0]]), want=[[0, -1, -2], [3, 4, 5]]),
]
