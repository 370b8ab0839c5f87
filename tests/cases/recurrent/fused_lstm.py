import numpy as np

from support.harness import array, case, floats, ints, ragged, weight

LOD = [0, 3, 3, 4, 6]
STATE = floats(4, 2)
IDS = ragged(ints(6, 1, high=5), LOD)
STATES = {"InitH": floats(4, 3, 2), "InitC": floats(4, 3, 2, seed=1)}


def attention(dtype="float32", **more):
    weights = {"AttentionWeight": (5, 1), "LSTMWeight": (5, 8), "LSTMBias": (1, 8)}
    given = {slot: weight(floats(*shape, dtype=dtype)) for slot, shape in weights.items()}
    given |= {"X": ragged(floats(6, 3, dtype=dtype), LOD), "C0": STATE.astype(dtype)}
    return case("attention_lstm", **given | more)


def embedding(**more):
    tables = {"Embeddings": weight(floats(5, 8)), "WeightH": weight(floats(2, 8))}
    return case("fused_embedding_fc_lstm", Ids=IDS, **tables, **more)


def cudnn(size, **more):
    options = {"hidden_size": 2, "num_layers": 2, "is_bidirec": True, "is_test": True}
    given = {"Input": floats(5, 3, 3), "W": weight(floats(size)), **STATES}
    return case("cudnn_lstm", **given, **options, dynamic=(1,), **more)


CASES = [
    # With equal scores each step reads the mean, 2, and every gate is just that.
    case(
        "attention_lstm",
        X=ragged([[1.0], [3.0]], [0, 2]),
        C0=array([[1.0]]),
        AttentionWeight=weight(np.zeros((2, 1), "f")),
        LSTMWeight=weight([[0.0] * 4, [1.0] * 4]),
        LSTMBias=weight([[0.0] * 4]),
        **{f"{name}_activation": "identity" for name in ("gate", "cell", "candidate")},
        want=([[12], [32]], [[6], [16]]),
    ),
    attention("float64"),
    attention(H0=STATE * 2, AttentionScalar=weight([[-2.0]]), AttentionScalarBias=weight([[3.0]])),
    embedding(Bias=weight(floats(1, 14)), is_reverse=True, H0=STATE, C0=STATE * 2),
    embedding(Bias=weight(floats(1, 8)), use_peepholes=False),
    embedding(Bias=weight(floats(1, 14)), H0=STATE, refused="both H0 and C0"),
    cudnn(240, SequenceLength=array([5, 0, 2], "int32")),
    cudnn(240, fetch={"Out": 1, "last_h": 1, "last_c": 1}, max_len=5, release=(1, 8)),
    cudnn(200, refused="W must have the shape"),
]
