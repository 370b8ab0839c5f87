from support.harness import array, case, floats, ints, ragged

COLUMN = array([[1], [2], [3]])
STEPS = ragged(COLUMN, [0, 2, 2, 3])
NESTED = ragged(floats(3, 1), [0, 2, 2, 3], [0, 0, 1, 3])
NOTHING = ragged(floats(0, 2), [0])

CASES = [
    case("lod_reset", X=STEPS, target_lod=[0, 1, 3], want=ragged(COLUMN, [0, 1, 3])),
    case("lod_reset", X=COLUMN, Y=NESTED, want=ragged(COLUMN, *NESTED.lod)),
    case("lod_reset", X=COLUMN, Y=array([0, 3], "int32"), want=ragged(COLUMN, [0, 3])),
    case(
        "lod_reset",
        X=STEPS,
        target_lod=[0, 0, 1, 3],
        append=True,
        want=ragged(COLUMN, *NESTED.lod),
    ),
    case("sequence_expand", X=COLUMN, Y=NESTED, want=[[2], [3], [3]]),
    case(
        "sequence_expand",
        X=STEPS,
        Y=NESTED,
        ref_level=0,
        want=ragged([[1], [2], [1], [2], [3]], [0, 2, 4, 5]),
    ),
    case("sequence_expand", X=ragged(floats(3, 2, 2), [0, 2, 2, 3]), Y=NESTED, dynamic="all"),
    case("sequence_expand", X=NOTHING, Y=NOTHING),
    case("sequence_expand_as", X=COLUMN, Y=STEPS, want=ragged([[1], [1], [3]], [0, 2, 2, 3])),
    case("sequence_expand_as", X=floats(0, 2, 2), Y=NOTHING),
    case("lod_reset", X=COLUMN, refused="needs the input 'Y' or"),
    case("lod_reset", X=COLUMN, target_lod=[0, 2], refused="end at the number of rows"),
    case("lod_reset", X=COLUMN, Y=floats(2), refused="integer offsets"),
    case("sequence_expand", X=COLUMN, Y=ints(3), refused="has none"),
    case("sequence_expand", X=COLUMN, Y=STEPS, ref_level=1, refused="no LoD level 1"),
    case("sequence_expand", X=NESTED, Y=STEPS, refused="exactly one LoD level, not 2"),
    case(
        "sequence_concat",
        X=[STEPS, ragged([[7], [8]], [0, 1, 1, 2]), ragged([[9]], [0, 0, 1, 1])],
        want=ragged([[1], [2], [7], [9], [3], [8]], [0, 3, 4, 6]),
    ),
    case("sequence_concat", X=[NOTHING, NOTHING], dynamic="all"),
    case("sequence_concat", X=[STEPS, ragged(ints(3, 2), [0, 3])], refused="the same width"),
    case(
        "sequence_reshape",
        X=ragged([[1, 2], [3, 4], [5, 6]], [0, 0, 3]),
        new_dim=3,
        want=ragged([[1, 2, 3], [4, 5, 6]], [0, 0, 2]),
    ),
    case("sequence_reshape", X=NOTHING, new_dim=4, dynamic="all"),
    case("sequence_reshape", X=STEPS, new_dim=0, refused="at least 1"),
    case("sequence_reverse", X=STEPS, want=ragged([[2], [1], [3]], [0, 2, 2, 3])),
    case("sequence_reverse", X=ragged(ints(3, 2, 2, dtype="uint8"), [0, 3]), dynamic="all"),
    case("sequence_reverse", X=NESTED, refused="exactly one LoD level"),
    case(
        "sequence_slice",
        X=STEPS,
        Offset=array([[1], [0], [0]]),
        Length=array([[1], [0], [1]]),
        want=ragged([[2], [3]], [0, 1, 1, 2]),
    ),
    case("sequence_slice", X=NOTHING, Offset=ints(0, 1), Length=ints(0, 1)),
    case("sequence_slice", X=STEPS, Offset=floats(3), Length=COLUMN, refused="must hold integers"),
]
