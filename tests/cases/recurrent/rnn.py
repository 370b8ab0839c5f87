from support.harness import array, canonical, case, floats, weight

GATES = {"LSTM": 4, "GRU": 3, "RNN_TANH": 1, "RNN_RELU": 1}
SIZE = 3


def stack(mode, steps=4, batch=3, *, layers=1, sides=1, dtype="float32", **more):
    def small(*shape, seed=0):
        return floats(*shape, low=-0.7, high=0.7, dtype=dtype, seed=seed)

    cells, gates, state_count = layers * sides, GATES[mode] * SIZE, 1 + (mode == "LSTM")
    widths = [w for cell in range(cells) for w in (2 if cell < sides else sides * SIZE, SIZE)]
    weights = [small(gates, width, seed=i) for i, width in enumerate(widths)]
    weights += [small(gates, seed=i) for i in range(2 * cells)]
    given = {
        "Input": small(steps, batch, 2),
        "PreState": [small(cells, batch, SIZE, seed=i) for i in range(state_count)],
        "WeightList": list(map(weight, weights)),
        "hidden_size": SIZE,
        "dynamic": (0, 1),
    }
    fetch = {"Out": 1, "State": state_count}
    return case(
        "rnn", mode=mode, num_layers=layers, is_bidirec=sides == 2, fetch=fetch, **given | more
    )


def lengths(*values):
    return array(values, "int32")


CASES = [
    # Running sums from each end, which start at 10 and 20.
    canonical(
        "rnn",
        array([[[1.0], [1.0]], [[2.0], [2.0]]]),
        [array([[[10.0]] * 2, [[20.0]] * 2])],
        [weight([[1.0]])] * 4 + [weight([0.0])] * 4,
        lengths(2, 1),
        mode="RNN_RELU",
        hidden_size=1,
        is_bidirec=True,
        fetch=(1, 0, 1),
        want=([[[11, 23], [11, 21]], [[13, 22], [0, 0]]], [[[13], [11]], [[23], [21]]]),
    ),
    *(
        row
        for mode in GATES
        for row in [
            stack(mode),
            stack(mode, layers=2, sides=2, SequenceLength=lengths(3, 0, 2)),
            stack(mode, sides=2, dtype="float64", SequenceLength=lengths(4, 0, 2)),
            stack(mode, SequenceLength=lengths(0, 0, 0)),
            stack(mode, batch=0, sides=2, SequenceLength=lengths()),
            stack(mode, steps=0),
        ]
    ),
    stack("GRU", layers=2, dtype="float64", dropout_prob=0.5, is_test=True),
    stack("GRU", steps=0, sides=2, dtype="float64"),
    stack("GRU", layers=2, dropout_prob=0.5, refused="at random"),
    stack("GRU", hidden_size=4, refused="PreState must have the shape"),
    stack("GRU", WeightList=[weight(floats(9, 2))], refused="must hold 4 tensors"),
]
