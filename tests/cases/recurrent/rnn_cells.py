import numpy as np

from support.harness import array, case, floats, weight

LOG3 = np.log(3).item()

CASES = [
    case(
        "gru_unit",
        Input=array([[0.25, 0.0, 1.0]]),
        HiddenPrev=array([[2.0]]),
        Weight=weight([[0.0, 0.25, 4.0]]),
        activation=0,
        gate_activation=3,
        want=([[0.25, 0.5, 5]], [[1]], [[2.75]]),
    ),
    *(
        case(
            "gru_unit",
            Input=floats(batch, 9, dtype=dtype),
            HiddenPrev=floats(batch, 3, dtype=dtype),
            Weight=floats(3, 9, dtype=dtype),
            Bias=weight(floats(1, 9, dtype=dtype)),
            origin_mode=True,
            dynamic="all",
        )
        for batch, dtype in [(2, "float64"), (0, "float32")]
    ),
    case(
        "lstm_unit",
        X=array([[0.0, 0.0, 0.0, 50.0]]),
        C_prev=array([[2.0]]),
        forget_bias=LOG3,
        want=([[2]], [[np.tanh(2) / 2]]),
    ),
    case("lstm_unit", X=floats(2, 12), C_prev=floats(2, 3), dynamic="all"),
    case("lstm_unit", X=floats(2, 9), C_prev=floats(2, 3), refused=r"shape \[2, 12\]"),
]
