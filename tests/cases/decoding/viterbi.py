import numpy as np

from support.harness import array, canonical, case, floats, ints, ragged, weight

# Start, stop, and then moves that cost 3 for a change of tag.
STICKY = weight([[0.0, 0.0], [0.0, 0.5], [0.0, -3.0], [-3.0, 0.0]])
STEPS = [[2.0, 0.0], [0.0, 1.0], [2.0, 0.0], [0.0, 0.0]]
LOD = [0, 3, 3, 4]
PADDED = array([STEPS[:3], STEPS[1:], STEPS[1:]])
LODS = [[0], [0, 0], [0, 5], [0, 4, 8, 11], [0, 1, 1, 30, 34, 39, 41]]


def coarse(*shape, dtype="float32"):
    """Few distinct scores, so that paths tie."""
    return ints(*shape, high=3).astype(dtype)


CASES = [
    case(
        "crf_decoding",
        Emission=ragged(STEPS, LOD),
        Transition=STICKY,
        want=ragged([[0], [0], [0], [1]], LOD),
    ),
    case(
        "crf_decoding",
        Emission=ragged(STEPS, LOD),
        Transition=STICKY,
        Label=ragged([[0], [1], [0], [1]], LOD),
        want=[[1], [0], [1], [1]],
    ),
    case(
        "crf_decoding",
        Emission=PADDED,
        Transition=STICKY,
        Length=array([[3], [1], [0]]),
        Label=np.zeros((3, 3), "int64"),
        want=[[1, 1, 1], [0, 0, 0], [0, 0, 0]],
    ),
    *(
        case("crf_decoding", Emission=ragged(coarse(lod[-1], 5), lod), Transition=coarse(7, 5))
        for lod in LODS
    ),
    case("crf_decoding", Emission=ragged(coarse(41, 20), LODS[-1]), Transition=coarse(22, 20)),
    *(
        case(
            "crf_decoding",
            Emission=floats(batch, steps, 4, dtype="float64"),
            Transition=floats(6, 4, dtype="float64"),
            Length=ints(batch, high=steps + 1),
            dynamic="all",
        )
        for batch, steps in [(5, 6), (0, 3), (2, 0)]
    ),
    canonical(
        "viterbi_decode",
        PADDED,
        weight([[0.0, -3.0], [-3.0, 0.0]]),
        array([2, 1, 0]),
        include_bos_eos_tag=False,
        fetch=(1, 1),
        want=([2, 1, 1], [[0, 0], [1, 0], [0, 0]]),
    ),
    *(
        case(
            "viterbi_decode",
            Input=coarse(len(lengths), 6, 5, dtype=dtype),
            Transition=weight(coarse(5, 5, dtype=dtype)),
            Length=array(lengths, "int64"),
            dynamic=(0, 1),
        )
        for lengths, dtype in [([6, 1, 0, 4], "float32"), ([3, 2], "float64"), ([], "float32")]
    ),
    case("crf_decoding", Emission=PADDED, Transition=STICKY, refused="rank 3 with Length"),
    case("crf_decoding", Emission=array(STEPS), Transition=STICKY, refused="has none"),
    case("crf_decoding", Emission=array(STEPS), Transition=floats(2, 2), refused=r"\[4, 2\]"),
    case(
        "crf_decoding",
        Emission=PADDED,
        Transition=STICKY,
        Length=weight([4, 1, 1]),
        refused="more than the number of steps",
    ),
]
