from support.harness import array, case, floats, weight

X, MASK = floats(2, 3, 4), floats(2, 1, 3, 3)
MATRIX, BIAS = weight(floats(4, 4)), weight(floats(4))
BY_HEAD = weight(floats(3, 2, 2, 4))


def attention(fetch=None, **more):
    return case("fused_attention", X=X, OutLinearW=MATRIX, fetch=fetch or {"Y": 1}, **more)


def feedforward(**more):
    return case("fused_feedforward", X=X, Linear1Weight=MATRIX, Linear2Weight=MATRIX, **more)


CASES = [
    attention(QKVW=BY_HEAD, QKVBias=weight(floats(3, 2, 2)), SrcMask=MASK, dynamic=(0, 1)),
    attention(QKVW=weight(floats(4, 12)), transpose_qkv_wb=True, num_heads=2, Ln2Scale=BIAS),
    *(
        attention({"Y": 1, "CacheKVOut": 1}, QKVW=BY_HEAD, CacheKV=floats(2, 2, 2, past, 2))
        for past in (0, 2)
    ),
    attention(QKVW=BY_HEAD, pre_layer_norm=True, add_residual=False, LnBias=BIAS),
    attention(QKVW=BY_HEAD, attn_dropout_is_test=True, dropout_is_test=True, release=(2, 2)),
    attention(QKVW=BY_HEAD, pre_layer_norm=True, release=(2, 2, 1), refused="before Paddle 2.2.2"),
    attention(QKVW=BY_HEAD, pre_layer_norm=True, release=(2, 2, 2)),
    attention(QKVW=BY_HEAD, add_residual=False, refused="needs add_residual"),
    attention(QKVW=BY_HEAD, ring_id=0, refused="ring_id"),
    case(
        "multihead_matmul",
        Input=X,
        W=weight(floats(4, 3, 6)),
        Bias=weight(floats(3, 6)),
        BiasQK=MASK[:, :, :1],
        head_number=2,
        alpha=0.5,
    ),
    feedforward(Linear1Bias=BIAS, Ln2Scale=BIAS, act_method="relu", dynamic=(0, 1)),
    feedforward(pre_layer_norm=True, add_residual=False, dropout2_rate=0.1, Linear2Bias=BIAS),
    feedforward(dropout1_is_test=True, dropout2_is_test=True, release=(2, 2)),
    feedforward(act_method="tanh", refused="act_method"),
    case("fused_bias_dropout_residual_layer_norm", X=X, Residual=X * X, Bias=BIAS, LnBias=BIAS),
    *(
        case("fused_dropout_add", x=array([4.0]), y=array([1.0]), p=0.25, mode=mode, want=[want])
        for mode, want in (("upscale_in_train", 5), ("downscale_in_infer", 4))
    ),
]
