from support.harness import array, canonical, case, floats, ragged

ROWS = ragged(floats(3, 2), [0, 1, 3])

CASES = [
    case("cast", X=array([-1.7, 1.7]), in_dtype=5, out_dtype=2, want=array([-1, 1], "int32")),
    canonical("cast", array([0.0, 0.1]), dtype="bool", want=array([False, True])),
    *(case(name, X=ROWS, want=ROWS) for name in ("assign", "share_data")),
    *(case(f"memcpy{way}", X=ROWS, dst_place_type=1, want=ROWS) for way in ("", "_d2h", "_h2d")),
    case("print", In=ROWS, message="rows", first_n=1, want=ROWS),
    canonical("assign_out", array([1]), array([2]), want=[1]),
]
