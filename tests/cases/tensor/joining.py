from support.harness import ByConverter, array, canonical, case, floats, ints, ragged, weight

FIRST = ragged([[1], [2], [3]], [0, 2], [0, 1, 3])
SECOND = ragged([[4], [5]], [0, 0, 2], [0, 0, 2])
ROWS = array([[1, 2, 3, 4], [5, 6, 7, 8]])

CASES = [
    case(
        "concat",
        X=[FIRST, SECOND],
        want=ragged([[1], [2], [3], [4], [5]], [0, 2, 2, 4], [0, 1, 3, 3, 5]),
    ),
    case("concat", X=[FIRST, ints(3, 2)], axis=-1),
    case("concat", X=[floats(2, 0), floats(2, 3)], AxisTensor=weight([1]), dynamic="all"),
    canonical("concat", [weight([2, 3]), array([7])], weight(0), dynamic=(), want=[2, 3, 7]),
    case("concat", X=[floats(2), floats(2, 3)], refused="same rank"),
    case("concat", X=[FIRST, ragged([[4]], [0, 1])], refused="same depth"),
    case("stack", X=[ROWS, ROWS + 1], axis=-1),
    canonical("stack", [array(1), weight(2)], want=[1, 2]),
    case("split", X=ragged(ROWS, [0, 2]), num=2, axis=1, fetch={"Out": 2}, dynamic="all"),
    case("split", X=ROWS, sections=[-1, 1], axis=1, fetch={"Out": 2}, want=ROWS[:, :3]),
    case("split", X=weight(ROWS), sections=[1, 1], fetch={"Out": 2}),
    canonical("split", ROWS, [array(1), array(-1), array(0)], weight(-1), fetch=(3,)),
    case("split", X=ROWS, num=3, axis=1, fetch={"Out": 3}, refused="cannot be cut"),
    case("unstack", X=ROWS, num=2, fetch={"Y": 2}, want=([1, 2, 3, 4], [5, 6, 7, 8])),
    case("unbind", X=ROWS, axis=-1, fetch={"Out": 4}, want=[1, 5]),
    case("partial_concat", X=[ROWS, -ROWS], start_index=-1, want=[[4, -4], [8, -8]]),
    case("partial_sum", X=[ROWS, ROWS], start_index=1, length=2, want=[[4, 6], [12, 14]]),
    case("partial_sum", X=[ROWS], start_index=3, length=2, refused=ByConverter("only 4 columns")),
]
