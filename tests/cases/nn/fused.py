import numpy as np

from support.harness import array, case, floats, ragged, weight

LOD = [0, 2, 2, 3]
STEPS = ragged([[1.0], [2.0], [-4.0]], LOD)
ROW = array([[1.0, 2.0]])
LOG3 = np.log(3).item()

CASES = [
    case(
        "fc",
        Input=ROW,
        W=weight([[1.0, -1.0], [2.0, -2.0]]),
        Bias=weight([1.0, 1.0]),
        activation_type="relu",
        want=[[6, 0]],
    ),
    case("fc", Input=ROW, W=weight(np.ones((6, 5), "f")), padding_weights=True, want=[[3]]),
    case("fc", Input=floats(2, 3, 2, 2), W=weight(floats(4, 5)), in_num_col_dims=2),
    case(
        "fusion_repeated_fc_relu",
        X=ROW,
        W=[weight([[1.0, -1.0], [1.0, -1.0]]), weight([[2.0], [5.0]])],
        Bias=[weight([0.0, 1.0]), weight([[1.0]])],
        want=[[7]],
    ),
    case(
        "fusion_gru",
        X=STEPS,
        WeightX=weight([[0.0, 0.0, 4.0]]),
        WeightH=weight([[0.0] * 3]),
        Bias=weight([[LOG3, 0, 0]]),
        activation="relu",
        want=ragged([[3], [6.75], [0]], LOD),
    ),
    case(
        "fusion_lstm",
        X=STEPS,
        WeightX=weight(floats(1, 8)),
        WeightH=weight(floats(2, 8)),
        Bias=weight(floats(1, 14)),
        H0=floats(3, 2),
        C0=floats(3, 2, seed=1),
        is_reverse=True,
    ),
    case(
        "fusion_seqconv_eltadd_relu",
        X=STEPS,
        Filter=weight([[10.0], [1.0]]),
        Bias=weight([[1.0]]),
        contextLength=2,
        contextStart=-1,
        want=ragged([[2], [13], [0]], LOD),
    ),
    case(
        "fusion_seqpool_concat",
        X=[STEPS, ragged([[1.0], [2.0], [3.0]], [0, 1, 2, 3])],
        want=ragged([[3, 1], [0, 2], [-4, 3]], [0, 1, 2, 3]),
    ),
    case("fc", Input=ROW, W=floats(2, 2), activation_type="gelu", refused="'gelu'"),
    case("fusion_repeated_fc_relu", X=ROW, W=floats(2, 2), refused="one Bias for each W"),
    case("fusion_gru", X=STEPS, origin_mode=True, refused="origin_mode = True"),
]
