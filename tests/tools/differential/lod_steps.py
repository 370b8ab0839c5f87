"""Steps that make, use and change LoD."""

import numpy as np

from tools.differential.chain import DTYPE_CODES, RUNS, exact, floating, need, numeric


def has_lod(x):
    return x.lod_level > 0


def one_level(x):
    return x.lod_level == 1


def is_matrix(x):
    return x.rank == 2


def any_lod(chain, levels, shortest):
    lod, count = [], chain.between(1, 4)
    for _ in range(levels):
        lengths = [chain.between(shortest, 4) for _ in range(count)]
        lod.append(np.cumsum([0, *lengths]))
        count = lod[-1][-1]
    return tuple(lod)


def ragged_feed(chain):
    levels = chain.pick(1, 1, 1, 2)
    lods = [any_lod(chain, levels, shortest=1), any_lod(chain, levels, chain.between(0, 1))]
    rows = tuple(int(lod[-1][-1]) for lod in lods)
    widths = chain.pick([1], [2], [3], [4], [2, 3], [2, 3, 3])
    dtype = chain.pick(*["float32"] * 5, "float64", "int64")
    return chain.feed([rows, *((width,) * RUNS for width in widths)], dtype, lods)


def pool(chain):
    x = chain.tensor(has_lod, floating)
    kind = chain.pick("SUM", "AVERAGE", "SQRT", "MAX", "FIRST", "LAST")
    rounds = kind in ("AVERAGE", "SQRT")
    return chain.add("sequence_pool", X=x, pooltype=kind, pad_value=1.0, rounds=rounds)


def softmax(chain):
    x = chain.tensor(has_lod, floating, is_matrix)
    x = chain.add("mul", X=x, Y=chain.weight([x.size(1), 1], x.dtype, low=-1, high=1))
    chain.add("sequence_softmax", X=x, rounds=True)


def expand(chain):
    x, y = pool(chain), chain.tensor(has_lod)
    chain.add(chain.pick("sequence_expand", "sequence_expand_as"), X=x, Y=y)


def repeat_sequences(chain):
    x, y = chain.tensor(one_level, numeric), chain.tensor(has_lod)
    chain.add("sequence_expand", X=x, Y=y, ref_level=0)


def reverse(chain):
    chain.add("sequence_reverse", X=chain.tensor(one_level, numeric), outputs=["Y"])


def concat(chain):
    chain.add("sequence_concat", X=[chain.tensor(one_level, floating) for _ in range(2)])


def reshape(chain):
    x = chain.tensor(one_level, numeric, is_matrix)
    chain.add("sequence_reshape", X=x, new_dim=chain.pick(1, 2))


def pad(chain):
    x = chain.tensor(one_level, numeric)
    value, length = chain.weight([1], x.dtype), chain.pick(-1, -1, 9)
    padded = chain.add(
        "sequence_pad", X=x, PadValue=value, padded_length=length, outputs=["Out", "Length"]
    )
    lengths = chain.tensors[-1]
    if chain.chance():
        chain.add("sequence_unpad", X=chain.add("scale", X=padded, scale=2.0), Length=lengths)
    elif chain.chance():
        chain.add("sequence_mask", X=lengths, out_dtype=DTYPE_CODES[x.dtype], outputs=["Y"])


def window(chain):
    x = chain.tensor(one_level, floating, is_matrix)
    length = chain.between(1, 3)
    if chain.chance():
        chain.add("row_conv", X=x, Filter=chain.weight([length, x.size(1)], x.dtype))
    else:
        kernel = chain.weight([length * x.size(1), 2], x.dtype)
        start = chain.between(1 - length, 0)
        chain.add("sequence_conv", X=x, Filter=kernel, contextLength=length, contextStart=start)


def reset(chain):
    chain.add("lod_reset", X=chain.tensor(numeric), Y=chain.tensor(has_lod))


def words(chain):
    x = chain.tensor(one_level, exact, is_matrix)
    ids = chain.add("top_k", X=x, k=1, outputs=["Indices"])
    if chain.chance():
        ids = chain.add("sequence_erase", X=ids, tokens=[0])
    chain.add("lookup_table", Ids=ids, W=chain.weight([x.size(1), 3], "float32"))


def recurrence(chain):
    x = chain.tensor(one_level, is_matrix, lambda x: x.dtype == "float32")
    need(x.size(1))
    op_type, gates, biases = chain.pick(("gru", 3, 3), ("lstm", 4, 7))
    shapes = ([x.size(1), 2 * gates], [2, 2 * gates], [1, 2 * biases])
    projection, weight, bias = (chain.weight(shape, x.dtype, low=-2, high=2) for shape in shapes)
    chain.add(
        op_type,
        Input=chain.add("mul", X=x, Y=projection),
        Weight=weight,
        Bias=bias,
        is_reverse=chain.chance(),
        outputs=["Hidden"],
        rounds=True,
    )


STEPS = [
    *(pool, softmax, expand, repeat_sequences, reverse, concat, reshape),
    *(pad, window, reset, words, recurrence),
]
