import numpy as np

from support.harness import array, canonical, case, floats, ints

# [batch, steps, heads, width]
Q, K, V = (floats(2, 5, 4, 8, seed=seed) for seed in range(3))
MASK = floats(2, 1, 5, 5)
# Equal scores, so that each query takes the mean of the values that it may see.
FLAT = np.zeros((1, 3, 1, 1), np.float32)
VALUES = array([1.0, 3.0, 8.0]).reshape(FLAT.shape)
BLOCKED = array([[0, -np.inf, 0], [-np.inf] * 3, [0.0] * 3])
# Of width 4, so the scores are 0 and 2 * log(3) / sqrt(4), and the weights 1/4 and 3/4.
ONE_QUERY = array([2.0, 0, 0, 0]).reshape(1, 1, 1, 4)
TWO_KEYS = array([[0.0] * 4, [np.log(3), 0, 0, 0]]).reshape(1, 2, 1, 4)
TWO_VALUES = array([[0.0] * 4, [4.0] * 4]).reshape(1, 2, 1, 4)


def steps(*values):
    return array(values, "float32").reshape(1, -1, 1, 1)


def v3(*operands, **more):
    return canonical("flash_attn_v3", *operands, softmax_scale=1.0, is_causal=True, **more)


def flashmask(bounds, **more):
    return canonical("flashmask_attention", FLAT, FLAT, VALUES, array([[bounds]], "int32"), **more)


def variable_length(*operands, **more):
    return canonical("variable_length_memory_efficient_attention", *operands, scale=0.5, **more)


CASES = [
    canonical("flash_attn", ONE_QUERY, TWO_KEYS, TWO_VALUES, want=[[[[3] * 4]]]),
    canonical("flash_attn", FLAT, FLAT, VALUES, causal=True, dropout=0.5, want=steps(1, 2, 4)),
    canonical("flash_attn", FLAT, FLAT, VALUES, None, BLOCKED[None, None], want=steps(4.5, 0, 4)),
    canonical("flash_attn", Q, K[:, :, :2], V[:, :, :2], dynamic="all"),
    canonical("flash_attn", *(x.astype("float16") for x in (Q * 200, K * 200, V))),
    canonical("flash_attn", Q[:, :2], K, V, causal=True, refused="as many queries as keys"),
    canonical("flash_attn", Q, K, V, None, MASK, causal=True, refused="also have a mask"),
    case("flash_attn", q=Q, k=K, v=V, attn_mask=MASK, dynamic=(0, 1)),
    case("flash_attn_v3", q=Q, k=K, v=V, softmax_scale=0.2, is_causal=True, softcap=0.0),
    case("flash_attn_v3", q=Q, k=K, v=V, softmax_scale=0.2, softcap=30.0, refused="softcap"),
    canonical("memory_efficient_attention", ONE_QUERY, TWO_KEYS, TWO_VALUES, want=[[[[3] * 4]]]),
    canonical(
        "memory_efficient_attention", ONE_QUERY, TWO_KEYS, TWO_VALUES, scale=1, want=[[[[3.6] * 4]]]
    ),
    canonical(
        "memory_efficient_attention", FLAT[:, :2], FLAT, VALUES, causal=True, want=steps(1, 2)
    ),
    canonical("memory_efficient_attention", Q, K, V, MASK[:, 0], refused="2-D or 4-D"),
    canonical("memory_efficient_attention", Q, K, V, None, array([0, 5]), refused="block-diagonal"),
    case("memory_efficient_attention", query=Q, key=K, value=V[..., :3], bias=MASK, scale=-1.0),
    variable_length(
        *(x.swapaxes(1, 2) for x in (FLAT, FLAT, VALUES)),
        array([3], "int32"),
        array([2], "int32"),
        want=[[[[2]] * 3]],
    ),
    case(
        "variable_length_memory_efficient_attention",
        query=Q,
        key=K,
        value=V,
        seq_lens=array([4, 4], "int32"),
        kv_seq_lens=array([4, 3], "int32"),
        mask=floats(2, 1, 4, 4),
        scale=0.3,
    ),
    case(
        "fused_softmax_mask_upper_triangle",
        X=np.ones((1, 1, 2, 2), np.float32),
        want=[[[[1, 0], [0.5, 0.5]]]],
    ),
    # With fewer queries than keys, the last query sees them all; with more, the first sees none.
    v3(FLAT[:, :2], FLAT, VALUES, want=steps(2, 4)),
    v3(FLAT, FLAT[:, :2], VALUES[:, :2], want=steps(0, 1, 2), dynamic="all"),
    canonical("flash_attn_qkvpacked", floats(2, 3, 4, 2, 4), causal=True, dynamic=(0, 1)),
    flashmask([[1], [3], [3]], causal=True, want=steps(1, 3, 5.5)),
    flashmask([[1, 2], [3, 3], [3, 3]], causal=True, want=steps(1, 3, 4)),
    flashmask([[2, 0], [3, 1], [3, 2]], want=steps(1, 2, 5.5)),
    flashmask([[1, 2, 0, 0], [3, 3, 0, 1], [3, 3, 0, 2]], want=steps(1, 3, 4)),
    flashmask([[1], [3], [3]], refused="2 or 4 indices"),
    canonical("flashmask_attention", Q, K, V, ints(2, 2, 5, 2, high=6), dynamic=(0,)),
]
