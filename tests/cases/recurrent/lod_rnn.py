import numpy as np

from support.harness import array, case, floats, ragged, weight

SIZE = 3
UNEVEN = [0, 2, 2, 11, 12, 20, 23]
LODS = [[0], [0, 0, 0], [0, 4], [0, 3, 6, 10], UNEVEN]
LOG3 = np.log(3).item()


def layer(op_type, lod=UNEVEN, *, dtype="float32", initial=False, **attrs):
    def small(*shape, seed=0):
        return floats(*shape, low=-0.5, high=0.5, dtype=dtype, seed=seed)

    gates, state = (3 if op_type == "gru" else 4) * SIZE, 2 if op_type == "lstmp" else SIZE
    peepholes = 3 * SIZE if op_type != "gru" and attrs.get("use_peepholes", True) else 0
    slots = {
        "Input": ragged(small(lod[-1], gates) * 2, lod),
        "Weight": weight(small(state, gates)),
        "Bias": weight(small(1, gates + peepholes)),
    }
    if op_type == "lstmp":
        slots["ProjWeight"] = weight(small(SIZE, state))
    if initial:
        slots["H0"] = small(len(lod) - 1, state)
    if initial and op_type != "gru":
        slots["C0"] = small(len(lod) - 1, SIZE, seed=1)
    return case(op_type, **slots | attrs)


def running_mean(**attrs):
    """The update gate is 3/4 and the candidate is the third column."""
    x = ragged([[LOG3, 0, 4.0], [LOG3, 0, 8.0], [LOG3, 0, 4.0]], [0, 2, 3])
    return case("gru", Input=x, Weight=weight([[0.0] * 3]), activation="relu", **attrs)


CASES = [
    running_mean(want=ragged([[3], [6.75], [3]], [0, 2, 3])),
    running_mean(origin_mode=True, want=[[1], [2.75], [1]]),
    running_mean(is_reverse=True, H0=array([[0.0], [8.0]]), want=[[4.5], [6], [5]]),
    case(
        "lstm",
        Input=ragged([[4.0, LOG3, 0, -LOG3]] * 2, [0, 2]),
        Weight=weight([[0.0] * 4]),
        Bias=weight([[0.0] * 4]),
        use_peepholes=False,
        candidate_activation="relu",
        cell_activation="relu",
        want=([[0.75], [1.125]], ragged([[3], [4.5]], [0, 2])),
    ),
    *(
        layer(op_type, lod, initial=reverse, is_reverse=reverse)
        for op_type in ("gru", "lstm")
        for lod in LODS
        for reverse in (False, True)
    ),
    *(layer(op_type, dtype="float64", initial=True) for op_type in ("gru", "lstm", "lstmp")),
    *(layer("gru", activation=name) for name in ("identity", "sigmoid", "relu")),
    *(layer("gru", gate_activation="tanh", origin_mode=mode) for mode in (False, True)),
    *(
        layer("lstm", fetch={"Hidden": 1}, use_peepholes=peepholes, **{attribute: name})
        for attribute in ("gate_activation", "cell_activation", "candidate_activation")
        for name, peepholes in [("identity", 1), ("sigmoid", 0), ("tanh", 1), ("relu", 1)]
    ),
    layer("gru", Weight=floats(SIZE, 3 * SIZE), dynamic="all"),
    layer("lstm", Weight=floats(SIZE, 4 * SIZE)),
    layer("lstmp", cell_clip=0.2, proj_clip=0.03, is_reverse=True),
    layer("lstmp", proj_activation="identity", use_peepholes=False),
    layer("lstmp", [0, 0], proj_activation="relu"),
    layer("gru", Input=floats(4, 9), refused="has none"),
    layer("gru", Input=ragged(floats(4, 8), [0, 4]), refused=r"Input must have the shape \[4, 9\]"),
    layer("gru", activation="gelu", refused="'identity', 'sigmoid'"),
    layer("lstm", Bias=weight(floats(1, 12)), refused=r"Bias must have the shape \[1, 21\]"),
    layer("lstm", H0=floats(6, 2), refused=r"H0 must have the shape \[\?, 3\]"),
]
