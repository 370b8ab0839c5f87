"""The fused norms, products and activations, and the remaining ops."""

import numpy as np
import paddle
from paddle.nn import functional

from tools.unfused.fused_op import floats, fused, ints

X, RESIDUAL, MATRIX = floats(2, 3, 4), floats(2, 3, 4), floats(4, 4)
BIAS, SCALE, SHIFT = floats(4), floats(4), floats(4)
NOT_QUANTIZED = {
    "quant_scale": -1.0,
    "quant_round_type": 0,
    "quant_max_bound": 0.0,
    "quant_min_bound": 0.0,
}


def by_rms(x):
    return x * paddle.rsqrt(x.square().mean(-1, keepdim=True) + 1e-3) * SCALE


def normalized(x):
    return functional.layer_norm(x, [4], SCALE, SHIFT, 1e-3)


def rms_norm():
    """The op that has this name since Paddle 3.3."""
    given = {"x": X, "scale": SCALE, "normalized_shape": [4], "epsilon": np.float64(1e-3)}
    return fused("rms_norm", {"y": by_rms(X)}, "invvar", **given)


def norms():
    given = {"x": X, "bias": BIAS, "residual": RESIDUAL, "norm_weight": SCALE, "norm_bias": SHIFT}
    given |= dict(epsilon=1e-3, begin_norm_axis=2, **NOT_QUANTIZED)
    total = X + BIAS + RESIDUAL
    results = {"out": by_rms(total) + SHIFT, "residual_out": total}
    yield fused("fused_rms_norm_quant", results, **given)
    yield fused("rms_norm", results, **given)
    results = {"out": normalized(total), "residual_out": total}
    yield fused("fused_bias_residual_layernorm", results, **given, residual_alpha=1.0)
    yield fused("fused_rms_norm_ext", {"y": by_rms(X)}, x=X, scale=SCALE, epsilon=1e-3)

    given = {"X": X, "Y": RESIDUAL, "Scale": SCALE, "epsilon": 1e-3, "begin_norm_axis": 2}
    yield fused("skip_layernorm", {"Out": normalized(X + RESIDUAL)}, **given, Bias=SHIFT)
    given |= {
        "W": MATRIX,
        "Bias0": BIAS,
        "Bias1": SHIFT,
        "x_num_col_dims": 2,
        "activation_type": "relu",
    }
    results = {"Out": normalized(functional.relu(X @ MATRIX + BIAS) + RESIDUAL)}
    yield fused("fused_fc_elementwise_layernorm", results, **given)

    ids, tables = [ints([[0, 3]], "int64"), ints([[1, 0]], "int64")], [MATRIX, floats(2, 4)]
    results = {"Out": normalized(sum(map(functional.embedding, ids, tables)))}
    given = {"Ids": ids, "Embs": tables, "Scale": SCALE, "Bias": SHIFT, "epsilon": 1e-3}
    yield fused("fused_embedding_eltwise_layernorm", results, **given)
    given = {
        "X": X,
        "Residual": RESIDUAL,
        "Bias": BIAS,
        "LnScale": SCALE,
        "LnBias": SHIFT,
        "ln_epsilon": 1e-3,
    }
    results = {"Y": normalized((X + BIAS) * 0.75 + RESIDUAL)}
    yield fused("fused_bias_dropout_residual_layer_norm", results, **given, dropout_rate=0.25)


def small_fusions():
    mode = {"p": 0.25, "mode": "downscale_in_infer"}
    results = {"out": functional.dropout(X, training=False, **mode) + RESIDUAL}
    yield fused("fused_dropout_add", results, x=X, y=RESIDUAL, is_test=True, **mode)
    results = {"Out": functional.gelu(X @ MATRIX.T + BIAS, approximate=True)}
    options = {"trans_x": False, "trans_y": True, "activation": "gelu"}
    yield fused("fused_gemm_epilogue", results, X=X, Y=MATRIX, Bias=BIAS, **options)
    gate, value = (X + BIAS).split(2, -1)
    for method, out in (
        ("swiglu", functional.silu(gate) * value),
        ("geglu", functional.gelu(gate) * value),
    ):
        yield fused("fused_bias_act", {"out": out}, x=X, bias=BIAS, act_method=method)
    results = {"out": (functional.gelu(X) + SHIFT) * SCALE}
    yield fused("fused_bias_act", results, x=X, shift=SHIFT, smooth=SCALE, act_method="gelu")


def others():
    yield fused("max_with_index", {"values": X.max(1), "indices": X.argmax(1)}, x=X, dim=1)
    yield fused("min_with_index", {"values": X.min(2), "indices": X.argmin(2)}, x=X, dim=2)

    # A nucleus this small holds only the likeliest token.
    scores = functional.softmax(paddle.to_tensor([[0.0, 2, 1], [3, 1, 0]]))
    results = dict(zip(("out", "ids"), scores.topk(1), strict=True))
    yield fused("top_p_sampling", results, x=scores, ps=paddle.full([2, 1], 0.1), mode="truncated")

    frames = floats(1, 2, 3, 4), floats(1, 2, 3, 4)
    padded = functional.pad(frames[1], [1] * 4)
    shifted = [padded[..., i : i + 3, j : j + 4] for i in range(3) for j in range(3)]
    costs = paddle.stack([(frames[0] * each).mean(1) for each in shifted], 1)
    options = {"pad_size": 1, "kernel_size": 1, "max_displacement": 1, "stride1": 1, "stride2": 1}
    yield fused("correlation", {"Output": costs}, Input1=frames[0], Input2=frames[1], **options)

    # `flatten_parameters` lays the weights out so for cuDNN: all the matrices, then the biases.
    paddle.seed(0)
    lstm = paddle.nn.LSTM(4, 2, num_layers=2, direction="bidirect", time_major=True)
    weights = sorted(lstm.parameters(), key=lambda weight: -weight.ndim)
    states = floats(4, 3, 2), floats(4, 3, 2)
    y, (hidden, cell) = lstm(X, states)
    given = {"Input": X, "InitH": states[0], "InitC": states[1], "hidden_size": 2, "num_layers": 2}
    given |= {"W": paddle.concat([weight.flatten() for weight in weights]), "is_bidirec": True}
    yield fused("cudnn_lstm", {"Out": y, "LastH": hidden, "LastC": cell}, **given, is_test=True)


def weight_only():
    """The packed weights come from `weight_quantize`, which has a CPU kernel."""
    x, bias = floats(1, 128), floats(64)
    half_x, half_bias = x.astype("float16"), bias.astype("float16")
    for bits, arch, group in ((4, 80, -1), (4, 80, 64), (8, 80, -1), (8, 70, 64), (4, 70, -1)):
        # Each group holds the largest level, so the scales are exact and nothing is rounded.
        levels = (floats(128, 64) * 2).round()
        levels[::64] = 2 ** (bits - 1) - 1
        steps = 2 ** (floats(2 if group > 0 else 1, 64) * 2 - 4).round()
        weight = levels * steps.repeat_interleave(128 // len(steps), 0)
        packed, scales = paddle._C_ops.weight_quantize(
            weight.astype("float16"), f"weight_only_int{bits}", arch, group
        )
        results = {"out": functional.linear(x, weight, bias).astype("float16")}
        given = {"x": half_x, "weight": packed, "weight_scale": scales, "bias": half_bias}
        options = {"weight_dtype": f"int{bits}", "arch": arch, "group_size": group}
        yield fused("weight_only_linear", results, **given, **options)
