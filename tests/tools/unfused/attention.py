"""The attention ops, and rotary embedding."""

from itertools import pairwise

import numpy as np
import paddle
from paddle.nn import functional

from tools.unfused.fused_op import floats, fused, ints


def swapped(x):
    return x.transpose([0, 2, 1, 3])


def attend(q, k, v, scale=None, bias=0.0):
    """The operands are [batch, steps, heads, width]."""
    k, v = (x.repeat_interleave(q.shape[2] // x.shape[2], 2) for x in (k, v))
    scores = paddle.matmul(swapped(q), swapped(k), transpose_y=True) * (scale or q.shape[3] ** -0.5)
    return swapped(functional.softmax(scores + bias) @ swapped(v))


def future(queries, keys):
    return paddle.triu(paddle.full([queries, keys], -1e30), keys - queries + 1)


def flash():
    q, k, v, mask = floats(2, 3, 4, 2), floats(2, 3, 2, 2), floats(2, 3, 2, 2), floats(2, 1, 3, 3)
    qkv, causal = {"q": q, "k": k, "v": v}, future(3, 3)
    yield fused("flash_attn", {"out": attend(q, k, v, bias=mask)}, **qkv, attn_mask=mask)
    yield fused("flash_attn", {"out": attend(q, k, v, bias=causal)}, **qkv, causal=True)
    last = q[:, 1:].clone()
    options = {"window_size_left": -1, "window_size_right": -1, "softcap": 0.0, "num_splits": 1}
    options |= {"manual_set_pack_gqa": False, "pack_gqa_": False, "sm_margin": 0, "is_causal": True}
    out = attend(last, k, v, 0.3, future(2, 3))
    yield fused("flash_attn_v3", {"out": out}, q=last, k=k, v=v, softmax_scale=0.3, **options)
    packed = paddle.concat([q.reshape([2, 3, 2, 2, 2]), paddle.stack([k, v], 2)], 2)
    yield fused("flash_attn_qkvpacked", {"out": attend(q, k, v)}, qkv=packed)

    # Each key is hidden from the queries from its first index on, and from those before its second.
    bounds = ints([[[[2, 0], [3, 1], [3, 1]]]] * 2)
    bias = paddle.to_tensor([[0, 1, 1], [0, 0, 0], [1, 0, 0]], "float32") * -1e30
    out = attend(q, k, v, bias=bias)
    yield fused("flashmask_attention", {"out": out}, **qkv, startend_row_indices=bounds)

    cuts = [0, 2, 6]
    rows = {name: x.flatten(0, 1) for name, x in qkv.items()}
    parts = [
        attend(*(x[None, a:b] for x in rows.values()), 0.4, future(b - a, b - a))[0]
        for a, b in pairwise(cuts)
    ]
    options = {"cu_seqlens_q": ints(cuts), "cu_seqlens_k": ints(cuts), "scale": 0.4, "causal": True}
    options |= {"max_seqlen_q": 4, "max_seqlen_k": 4}
    out = {"out": paddle.concat(parts)}
    yield fused("flash_attn_unpadded", out, **rows, **options)
    options |= {"qkv": packed.flatten(0, 1), "varlen_padded": False}
    yield fused("flash_attn_varlen_qkvpacked", out, **options)

    options = {"max_seqlen_q": -1, "max_seqlen_k": -1, "causal": True, "is_test": True}
    options |= {"dropout_p": np.float64(0)}
    out = {"output": attend(k, k, v, 0.2, causal)}
    yield fused("memory_efficient_attention", out, query=k, key=k, value=v, scale=0.2, **options)
    first = {"query": swapped(k), "key": swapped(k), "value": swapped(v), "mask": mask}
    first |= {
        "seq_lens": ints([3, 3]),
        "kv_seq_lens": ints([3, 2]),
        "causal": False,
        "pre_cache_length": 0,
    }
    padding = paddle.to_tensor([[[[0, 0, 0]]], [[[0, 0, -1e30]]]], "float32")
    out = {"out": swapped(attend(k, k, v, 0.2, mask + padding))}
    yield fused("variable_length_memory_efficient_attention", out, **first, scale=0.2)
    yield fused(
        "fused_softmax_mask_upper_triangle", {"Out": functional.softmax(mask + causal)}, X=mask
    )


def layers():
    x, mask, cache = floats(2, 3, 4), floats(2, 1, 3, 3), floats(2, 2, 2, 1, 2)
    weight, bias, out_weight = floats(3, 2, 2, 4), floats(3, 2, 2), floats(4, 4)
    out_bias, scale, shift = floats(4), floats(4), floats(4)
    matrix, flat_bias = weight.reshape([12, 4]).T.clone(), bias.flatten()

    def projected(source):
        return functional.linear(source, matrix, flat_bias).reshape([2, 3, 3, 2, 2]).unbind(2)

    common = {
        "X": x,
        "OutLinearW": out_weight,
        "OutLinearBias": out_bias,
        "ring_id": -1,
        "is_test": True,
    }
    common |= {"epsilon": 1e-3, "ln_epsilon": 1e-4, "add_residual": True}
    common |= {"attn_dropout_rate": 0.25, "attn_dropout_fix_seed": False, "attn_dropout_seed": 0}
    common |= {"dropout_rate": 0.5, "dropout_fix_seed": False, "dropout_seed": 0}

    def modes(mode):
        return {"attn_dropout_implementation": mode, "dropout_implementation": mode}

    q, k, v = projected(functional.layer_norm(x, [4], scale, shift, 1e-3))
    k, v = (paddle.concat([swapped(cache[i]), new], 1) for i, new in enumerate((k, v)))
    y = functional.linear(attend(q, k, v).flatten(2) * 0.75, out_weight, out_bias) * 0.5 + x
    results = {"Y": y, "CacheKVOut": paddle.stack([swapped(k), swapped(v)])}
    given = {"QKVW": weight, "QKVBias": bias, "LnScale": scale, "LnBias": shift, "CacheKV": cache}
    given |= {"pre_layer_norm": True, "transpose_qkv_wb": False, "num_heads": -1}
    yield fused("fused_attention", results, **common, **given, **modes("downgrade_in_infer"))

    y = functional.linear(attend(*projected(x), bias=mask).flatten(2), out_weight, out_bias)
    results = {"Y": functional.layer_norm(x + y, [4], scale, shift, 1e-4)}
    given = {
        "QKVW": matrix,
        "QKVBias": flat_bias,
        "Ln2Scale": scale,
        "Ln2Bias": shift,
        "SrcMask": mask,
    }
    given |= {"pre_layer_norm": False, "transpose_qkv_wb": True, "num_heads": 2}
    yield fused("fused_attention", results, **common, **given, **modes("upscale_in_train"))

    results = {"Out": attend(*projected(x), 0.3, mask).flatten(2)}
    # Its kernel does not broadcast a mask of this shape over the heads.
    given = {"W": matrix.reshape([4, 3, 4]), "Bias": bias.reshape([3, 4])}
    given |= {"BiasQK": mask.tile([1, 2, 1, 1])}
    yield fused("multihead_matmul", results, Input=x, **given, alpha=0.3, head_number=2)

    given = {"X": x, "Linear1Weight": matrix, "Linear1Bias": flat_bias, "Linear2Bias": out_bias}
    given |= {
        "Linear2Weight": floats(12, 4),
        "ln1_epsilon": 1e-3,
        "ln2_epsilon": 1e-4,
        "is_test": True,
    }
    given |= {"dropout1_rate": 0.25, "dropout2_rate": 0.5, "add_residual": True, "ring_id": -1}
    for n, mode in ((1, "downgrade_in_infer"), (2, "upscale_in_train")):
        given |= {f"dropout{n}_implementation": mode, f"dropout{n}_fix_seed": False}
        given |= {f"dropout{n}_seed": 0}

    def feedforward(source, activation):
        inner = activation(functional.linear(source, matrix, flat_bias)) * 0.75
        return x + functional.linear(inner, given["Linear2Weight"], out_bias)

    results = {
        "Out": feedforward(functional.layer_norm(x, [4], scale, shift, 1e-3), functional.gelu)
    }
    norm = {"Ln1Scale": scale, "Ln1Bias": shift, "pre_layer_norm": True}
    yield fused("fused_feedforward", results, **given, **norm, act_method="gelu")
    results = {
        "Out": functional.layer_norm(feedforward(x, functional.relu), [4], scale, shift, 1e-4)
    }
    norm = {"Ln2Scale": scale, "Ln2Bias": shift, "pre_layer_norm": False}
    yield fused("fused_feedforward", results, **given, **norm, act_method="relu")


def rotary():
    q, k, ids = floats(2, 3, 2, 4), floats(2, 3, 1, 4), ints([[4, 0, 1], [2, 3, 3]], "int64")
    angles = paddle.arange(5.0)[:, None] * 100 ** -paddle.to_tensor([0, 0.5])
    halves = angles.tile([1, 2])

    def by_halves(x):
        turned, at = paddle.concat([-x[..., 2:], x[..., :2]], -1), halves[ids].unsqueeze(2)
        return x * at.cos() + turned * at.sin()

    tables = {
        "sin": halves.sin(),
        "cos": halves.cos(),
        "position_ids": ids,
        "use_neox_rotary_style": False,
    }
    results = {"out_q": by_halves(q), "out_k": by_halves(k)}
    yield fused("fused_rotary_position_embedding", results, q=q, k=k, **tables)
    at = angles[:2].repeat_interleave(2, 1)[:, None, None]
    turned = paddle.stack([-q[..., 1::2], q[..., ::2]], -1).flatten(3)
    results = {"out_q": q * at.cos() + turned * at.sin()}
    options = {"time_major": True, "rotary_emb_base": 100.0}
    yield fused("fused_rotary_position_embedding", results, q=q, **options)
