import numpy as np

from support.harness import array, canonical, case, floats, ragged, weight

LOD = [0, 2, 2, 3]
STEPS = ragged([[1.0], [2.0], [-4.0]], LOD)
ROW = array([[1.0, 2.0]])
LOG3 = np.log(3).item()
COUNTS = ragged(floats(3, 3, low=0), [0, 2, 3])


def functors(*names, **more):
    given = {"X": ROW, "Y": array([-2.0, 3.0]), "scale": 0.5, "save_intermediate_out": True}
    return case("fused_elemwise_activation", **given, functor_list=list(names), **more)


def in_place_abn(**more):
    statistics = {"Mean": weight([2.0, 2.0]), "Variance": weight([1.0, 1.0]), "epsilon": 0.0}
    return case("inplace_abn", X=ROW, **statistics, **more)


CASES = [
    case(
        "fused_elemwise_add_activation",
        X=array([[1.0, -3.0]]),
        Y=array([1.0, 1.0]),
        functor_list=["relu", "elementwise_add"],
        fetch={"Out": 1},
        want=[[2, 0]],
    ),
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
    case("fusion_squared_mat_sub", X=ROW, Y=array([[3.0], [1.0]]), scalar=0.5, want=[[6]]),
    case(
        "fusion_seqexpand_concat_fc",
        X=[STEPS, array([[10.0], [20.0], [30.0]])],
        FCWeight=weight([[1.0], [2.0]]),
        FCBias=weight([[-22.0]]),
        fc_activation="relu",
        want=ragged([[0], [0], [34]], LOD),
    ),
    case("fusion_seqexpand_concat_fc", X=[STEPS, ROW], fc_activation="gelu", refused="'gelu'"),
    case("fusion_seqpool_cvm_concat", X=[COUNTS, COUNTS], CVM=ROW, pooltype="AVERAGE"),
    case("fusion_seqpool_cvm_concat", X=[COUNTS], use_cvm=False, refused="use_cvm"),
    in_place_abn(activation="leaky_relu", alpha=0.5, want=[[-0.5, 0]]),
    in_place_abn(activation="leaky_relu", alpha=2.0, refused="alpha = 2.0"),
    functors("elementwise_add", "relu", want=([[1, 5]], [0, 3])),
    functors("relu", "elementwise_add", want=([[0, 5]], [[-1, 5]])),
    functors("elementwise_mul", "scale", want=([[-1, 3]], [-1, 1.5])),
    functors("relu", "elementwise_mul", refused="functor_list"),
    canonical("matmul_with_flatten", floats(2, 3, 2), weight(floats(6, 4))),
    case("fused_gemm_epilogue", X=ROW, Y=ROW, Bias=weight([1.0]), trans_y=True, want=[[6]]),
    canonical("fused_gemm_epilogue", floats(3, 2), floats(3, 4), floats(4), trans_x=True),
    canonical("fused_gemm_epilogue", floats(2, 3, 2), floats(2, 4), floats(4), activation="gelu"),
    case("fused_bias_act", x=ROW, bias=weight([-2.0, 1.0]), act_method="relu", want=[[0, 3]]),
    case("fused_bias_act", x=floats(2, 3, 4, dtype="float16"), act_method="swiglu", dynamic="all"),
    case("fused_bias_act", x=floats(2, 3), act_method="geglu", refused="odd"),
    case("fused_bias_act", x=ROW, quant_scale=0.5, refused="quantised"),
    case("fused_softmax_mask", X=floats(2, 3, 2, 4), Mask=floats(2, 1, 2, 4), dynamic="all"),
    case("fused_softmax_mask", X=floats(2, 3, 2, 4), Mask=floats(1, 1, 2, 4), refused="Mask"),
]
