from support.harness import ByConverter, array, case, floats, ints, ragged

WORDS = ragged([[1], [2], [1], [3]], [0, 3, 3, 4])
NOTHING = ragged(ints(0, 1), [0])
PATHS = ragged([[1], [1], [0], [1], [1], [2]], [0, 4, 4, 6])
OUTPUT = {"Output": 1}

CASES = [
    case(
        "sequence_enumerate",
        X=WORDS,
        win_size=2,
        pad_value=9,
        want=ragged([[1, 2], [2, 1], [1, 9], [3, 9]], [0, 3, 3, 4]),
    ),
    case("sequence_enumerate", X=NOTHING, win_size=3, dynamic="all"),
    case("sequence_erase", X=WORDS, tokens=[1, 7], want=ragged([[2], [3]], [0, 1, 1, 2])),
    case("sequence_erase", X=WORDS, tokens=[], want=WORDS),
    case("sequence_erase", X=WORDS, tokens=[1, 2, 3]),
    case("sequence_erase", X=NOTHING, tokens=[1]),
    case("sequence_erase", X=ragged(ints(4, 1, dtype="int32"), [0, 2], [0, 1, 4]), tokens=[3]),
    case(
        "sequence_scatter",
        X=array([[[1, 1], [1, 1]]] * 4),
        Ids=WORDS,
        Updates=array([[10], [20], [30], [40]]),
        want=[[[1, 41], [21, 1]], [[1, 1], [1, 1]], [[1, 1], [1, 41]], [[1, 1], [1, 1]]],
    ),
    case("sequence_scatter", X=floats(0, 3), Ids=NOTHING, Updates=floats(0, 1)),
    case("ctc_align", Input=PATHS, fetch=OUTPUT, want=ragged([[1], [1], [1], [2]], [0, 2, 2, 4])),
    case("ctc_align", Input=PATHS, fetch=OUTPUT, blank=2, merge_repeated=False),
    case("ctc_align", Input=ragged([[0], [0]], [0, 2]), fetch=OUTPUT, want=ragged([[-1]], [0, 0])),
    case("ctc_align", Input=NOTHING, fetch=OUTPUT, want=ragged([[-1]], [0])),
    case(
        "ctc_align",
        Input=ragged([[-1], [1], [1], [1]], [0, 2, 3], [0, 2, 3, 4]),
        fetch=OUTPUT,
        want=ragged([[1], [1]], [0, 1, 2]),
    ),
    case(
        "ctc_align",
        Input=array([[1, 1, 2], [0, 3, 4]], "int32"),
        InputLength=array([[2], [3]]),
        padding_value=-2,
        dynamic="all",
        want=([[1, -2, -2], [3, 4, -2]], [[1], [2]]),
    ),
    case("ctc_align", Input=ints(0, 3), InputLength=ints(0, 1)),
    case("sequence_enumerate", X=WORDS, win_size=0, refused="at least 1"),
    case(
        "sequence_erase",
        X=ragged(floats(2, 1), [0, 2]),
        tokens=[1],
        refused=ByConverter("not on float32"),
    ),
    case("sequence_scatter", X=floats(3, 4), Ids=WORDS, Updates=floats(3), refused="as many rows"),
    case("ctc_align", Input=ints(2, 3), refused="or the input 'InputLength'"),
]
