import numpy as np

from support.harness import array, case, ints, ragged

CASES = [
    # The digest of no bytes with seed 0 is 0xEF46DB3751D8E999.
    case("hash", X=ints(1, 0), mod_by=2**62, want=[[[0x2F46DB3751D8E999]]]),
    case("hash", X=ragged([[1, 2], [3, 4]], [0, 0, 2]), mod_by=9, want=[[[7]], [[1]]]),
    *(
        case("hash", X=ints(3, width, low=-limit, high=limit, dtype=dtype), num_hash=3, mod_by=mod)
        for dtype, limit in (("int32", 2**31), ("int64", 2**63))
        for width, mod in ((1, 1000), (4, 2**63 - 1), (11, 2**40 + 3))
    ),
    case("hash", X=np.zeros((0, 2), "int64"), num_hash=2),
    case("hash", X=ints(2, 2, 2), refused="rank 2"),
    case("hash", X=array([[1.0]]), refused="int32 or int64"),
    case("hash", X=ints(2, 2), mod_by=0, refused="positive"),
]
