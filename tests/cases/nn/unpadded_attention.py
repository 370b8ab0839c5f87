import numpy as np

from support.harness import array, canonical, floats

# Equal scores, so that each query takes the mean of the values that it may see.
FLAT = np.zeros((3, 1, 1), np.float32)
VALUES = array([1.0, 3.0, 8.0]).reshape(FLAT.shape)
CUTS = array([0, 2, 2, 3], "int32")


def unpadded(*operands, **more):
    return canonical("flash_attn_unpadded", *operands, scale=0.5, **more)


def packed(**more):
    qkv = floats(3, 4, 2, 4)
    return canonical("flash_attn_varlen_qkvpacked", qkv, CUTS, CUTS, scale=0.5, **more)


CASES = [
    unpadded(FLAT, FLAT, VALUES, CUTS, CUTS, want=[[[2]], [[2]], [[8]]]),
    unpadded(FLAT, FLAT, VALUES, CUTS, CUTS, causal=True, want=[[[1]], [[2]], [[8]]]),
    unpadded(FLAT, FLAT, VALUES, CUTS, array([0, 0, 1, 3]), want=[[[0]], [[0]], [[5.5]]]),
    unpadded(floats(3, 4, 2), floats(6, 2, 2), floats(6, 2, 3), CUTS, CUTS * 2),
    unpadded(FLAT, FLAT, VALUES, CUTS, CUTS, None, floats(3, 1, 2, 2), refused="a mask"),
    packed(varlen_padded=False, causal=True),
    packed(varlen_padded=True, refused="varlen_padded"),
]
