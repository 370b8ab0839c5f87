import numpy as np

from support.harness import canonical, floats, ints, weight


def linear(bits, rows=128, group_size=-1, dtype="float32", **more):
    packed = weight(ints(2 * bits, rows, low=-128, high=128, dtype="int8"))
    scales = floats(*([16] if group_size < 0 else [rows // group_size, 16]), dtype=dtype) / 2**bits
    operands = floats(2, 3, rows, dtype=dtype) / 4, packed, weight(floats(16, dtype=dtype))
    options = {"weight_dtype": f"int{bits}", "group_size": group_size}
    return canonical("weight_only_linear", *operands, weight(scales), **options, **more)


CASES = [
    *(linear(bits, arch=arch) for bits in (4, 8) for arch in (70, 80)),
    linear(4, group_size=64, dtype="float16"),
    linear(8, group_size=128, rows=256),
    canonical(
        "weight_only_linear",
        np.ones((1, 64), "f"),
        weight(np.full((8, 64), 0x55, "int8")),  # each half stores 5, which is -3
        None,
        weight(np.ones(16, "f")),
        weight_dtype="int4",
        want=[[-192] * 16],
    ),
    linear(8, rows=48, refused="whole tiles"),
    linear(8, arch=60, refused="arch"),
]
