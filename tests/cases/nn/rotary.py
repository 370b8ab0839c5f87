import numpy as np

from support.harness import array, canonical, floats, ints, weight

Q, K = floats(2, 3, 2, 4), floats(2, 3, 1, 4)
HEAD = array([[[[1.0, 2.0, 3.0, 4.0]]]])
QUARTER_TURN = weight(np.ones((1, 4), "f")), weight(np.zeros((1, 4), "f"))
TABLES = weight(floats(1, 5, 1, 4)), weight(floats(1, 5, 1, 4, seed=1))


def rotary(*operands, **more):
    return canonical("fused_rotary_position_embedding", *operands, **more)


CASES = [
    rotary(HEAD, None, None, *QUARTER_TURN, want=[[[[-2, 1, -4, 3]]]]),
    rotary(HEAD, None, None, *QUARTER_TURN, use_neox_rotary_style=False, want=[[[[-3, -4, 1, 2]]]]),
    rotary(Q, K, K * 2, fetch=(1, 1, 1), rotary_emb_base=50.0, dynamic="all"),
    rotary(Q.astype("float16"), time_major=True),
    rotary(Q, K, None, *TABLES, ints(2, 3, high=5), fetch=(1, 1), dynamic=(0, 1)),
    rotary(Q, None, None, *TABLES, ints(3, 2, high=5), time_major=True),
    rotary(Q, None, None, *TABLES, refused="sin and cos must have the shape"),
    rotary(Q, use_neox_rotary_style=False, refused="need sin and cos"),
    rotary(Q[..., :3], refused="even"),
]
