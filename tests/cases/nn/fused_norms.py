from support.harness import array, canonical, case, floats, ints, weight

ROW = array([[1.0, 7.0]])  # its root mean square is 5
ONES = weight([1.0, 1.0])
X, RESIDUAL = floats(2, 3, 4), floats(2, 3, 4, seed=1)
BIAS, SCALE, SHIFT = (weight(floats(4, seed=seed)) for seed in range(3))


def rms(*operands, begin_norm_axis=1, epsilon=0.0, **more):
    options = {"begin_norm_axis": begin_norm_axis, "epsilon": epsilon}
    return canonical("fused_rms_norm_quant", *operands, **options, **more)


def layer(*operands, begin_norm_axis=1, **more):
    options = {"begin_norm_axis": begin_norm_axis, "epsilon": 1e-8, "residual_alpha": 2.0}
    return canonical("fused_bias_residual_layernorm", *operands, **options, **more)


CASES = [
    canonical("rms_norm", ROW, weight([5.0, 10.0]), epsilon=0.0, want=[[1, 14]]),
    canonical("rms_norm", X, None, normalized_shape=[3, 4]),
    canonical("rms_norm", X, None, normalized_shape=[5], refused="must have the shape"),
    canonical("fused_rms_norm_ext", (X * 200).astype("float16"), SCALE, epsilon=1e-6),
    rms(ROW - 3, ONES, ROW * 0 + 2, ONES, ONES, fetch=(1, 1), want=([[1.2, 2.4]], ROW)),
    rms(ROW, ONES, None, ONES, None, want=[[0.2, 1.4]]),
    rms(X, None, RESIDUAL, weight(floats(12)), None, epsilon=1e-3, dynamic="all"),
    rms(ROW, None, None, ONES, None, quant_scale=0.1, refused="quantised"),
    layer(ROW, ONES, ROW, None, None, want=[[4, 22]]),
    layer(ROW, ONES, ROW, ONES, None, fetch=(1, 1), want=([[-1, 1]], [[4, 22]])),
    layer(X, BIAS, None, SCALE, SHIFT, begin_norm_axis=2),
    layer(X, None, X[:1], SCALE, None, begin_norm_axis=2, refused="the residual must"),
    layer(ROW, None, None, ONES, None, quant_scale=0.1, refused="quantised"),
    case("skip_layernorm", X=X, Y=RESIDUAL, Scale=SCALE, Bias=SHIFT, epsilon=1e-5),
    canonical("skip_layernorm", X[None], X[None], SCALE, SHIFT, epsilon=1e-5, refused="rank 4"),
    canonical(
        "fused_fc_elementwise_layernorm",
        *(floats(2, 3, 2), weight(floats(6, 4)), floats(2, 4), BIAS, SCALE, SHIFT),
        activation_type="relu",
    ),
    case(
        "fused_embedding_eltwise_layernorm",
        Ids=[ints(2, 3, 1), ints(2, 3, 1, high=2)],
        Embs=[weight(floats(10, 4)), weight(floats(2, 4))],
        Scale=SCALE,
        Bias=SHIFT,
    ),
]
