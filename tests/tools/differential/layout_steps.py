"""Steps that move elements, with sizes that are attributes or are computed from shapes."""

from tools.differential.chain import DTYPE_CODES, exact, has_axes, need, numeric


def number(chain, value, dtype="int32"):
    return chain.add("fill_constant", shape=[1], value=float(value), dtype=DTYPE_CODES[dtype])


def size_of(chain, x, axis):
    shape = chain.add("shape", Input=x)
    axis %= x.rank
    return chain.add("slice", Input=shape, axes=[0], starts=[axis], ends=[axis + 1])


def near_size(chain, x, axis):
    """A number that is computed from a size."""
    size = size_of(chain, x, axis)
    if chain.chance(0.3):
        return size
    kind = chain.pick("add", "sub", "mul", "floordiv", "mod", "min", "max")
    return chain.add(f"elementwise_{kind}", X=size, Y=number(chain, chain.between(1, 3)))


def reshape(chain):
    x = chain.tensor(has_axes)
    kept = chain.between(0, x.rank - 1)
    rest = chain.pick([-1], [-1, 1], [1, -1], [-1, 2], [2, -1], [3, -1, 1])
    chain.add("reshape2", X=x, shape=[0] * kept + rest)


def computed_reshape(chain):
    x = chain.tensor(has_axes)
    sizes = [size_of(chain, x, axis) for axis in range(x.rank)]
    need(all(run.data.size for run in x.runs))  # to Paddle a measured 0 means "copy the size"
    if chain.chance():
        chain.random.shuffle(sizes)
    if x.rank > 1 and chain.chance():
        sizes[:2] = [chain.add("elementwise_mul", X=sizes[0], Y=sizes[1])]
    if chain.chance():
        sizes[chain.between(0, len(sizes) - 1)] = number(chain, -1)
    if chain.chance():
        chain.add("reshape2", X=x, ShapeTensor=sizes)
    else:
        chain.add("reshape2", X=x, Shape=chain.add("concat", X=sizes, axis=0))


def reshape_like(chain):
    chain.add("reshape2", X=chain.tensor(), Shape=chain.add("shape", Input=chain.tensor(has_axes)))


def transpose(chain):
    x = chain.tensor(has_axes)
    chain.add("transpose2", X=x, axis=chain.random.sample(range(x.rank), x.rank))


def unit_axes(chain):
    x = chain.tensor()
    units = [axis for axis, size in enumerate(x.sizes) if set(size) == {1}]
    if units and chain.chance():
        chain.add("squeeze2", X=x, axes=[chain.pick(*units) - chain.pick(0, x.rank)])
    else:
        chain.add("unsqueeze2", X=x, axes=[chain.between(-x.rank - 1, x.rank)])


def flatten(chain):
    x = chain.tensor(has_axes)
    axes = chain.axes(x)
    chain.add("flatten_contiguous_range", X=x, start_axis=axes[0], stop_axis=axes[-1])


def slicing(chain):
    x = chain.tensor(has_axes)
    axes = chain.axes(x)[:2]
    starts = [chain.pick(0, 0, 1, 2, -1, -3) for _ in axes]
    ends = [chain.pick(1, 3, -1, 2**31 - 1, 2**31 - 1) for _ in axes]
    match chain.pick("range", "element", "strided", "backwards"):
        case "range":
            chain.add("slice", Input=x, axes=axes, starts=starts, ends=ends)
        case "element":
            axes, at = axes[:1], chain.between(0, min(x.sizes[axes[0]]) - 1)
            chain.add("slice", Input=x, axes=axes, starts=[at], ends=[at + 1], decrease_axis=axes)
        case "strided":
            strides = [chain.between(1, 3) for _ in axes]
            chain.add(
                "strided_slice", Input=x, axes=axes, starts=starts, ends=ends, strides=strides
            )
        case "backwards":
            bounds = {"starts": [-1], "ends": [chain.pick(0, -9)], "strides": [chain.pick(-1, -2)]}
            chain.add("strided_slice", Input=x, axes=axes[:1], **bounds)


def computed_slice(chain):
    x = chain.tensor(has_axes)
    axis = chain.axis(x) % x.rank
    bound = near_size(chain, x, chain.pick(axis, chain.axis(x)))
    bounds = chain.pick(
        {"starts": [chain.between(0, 1)], "EndsTensorList": [bound]},
        {"StartsTensor": bound, "ends": [2**31 - 1]},
    )
    chain.add("slice", Input=x, axes=[axis], **bounds)


def joining(chain):
    x = chain.tensor(has_axes)
    parts = [x, chain.tensor(lambda y: (y.dtype, y.rank) == (x.dtype, x.rank))]
    if chain.chance(0.3):
        chain.add("stack", X=parts, axis=chain.axis(x), outputs=["Y"])
    else:
        chain.add("concat", X=parts[: chain.pick(1, 2, 2, 2)], axis=chain.axis(x))


def split(chain):
    x = chain.tensor(has_axes)
    parts = chain.pick({"num": 2}, {"sections": [1, -1]}, {"sections": [-1, 2]})
    axis = chain.axis(x) % x.rank  # as Paddle's API makes it: its kernel misreads a negative one
    chain.add("split", X=x, axis=axis, outputs=["Out", "Out"], **parts)


def tile(chain):
    x = chain.tensor(has_axes)
    if chain.chance():
        chain.add(
            "tile", X=x, repeat_times=[chain.pick(1, 1, 2) for _ in range(chain.between(1, 4))]
        )
    else:
        y = chain.tensor(has_axes)
        chain.add("expand_v2", X=x, Shape=chain.add("shape", Input=y))


def expand(chain):
    x = chain.tensor(has_axes)
    shape = [chain.pick(1, 3) if set(size) == {1} else -1 for size in x.sizes]
    chain.add("expand_v2", X=x, shape=chain.pick([], [1], [2]) + shape)


def flip(chain):
    x = chain.tensor(numeric, has_axes)
    if chain.chance():
        chain.add("flip", X=x, axis=chain.axes(x))
    else:
        chain.add("roll", X=x, axis=[chain.axis(x)], shifts=[chain.between(-3, 3)])


def gather(chain):
    x = chain.tensor(numeric, has_axes)
    axis = chain.axis(x) % x.rank
    size = min(x.sizes[axis])
    need(size)
    index = chain.weight([chain.between(1, 3)], "int64", low=0, high=size - 1)
    chain.add("gather", X=x, Index=index, axis=axis)


def gather_range(chain):
    x = chain.tensor(numeric, has_axes)
    axis = chain.axis(x) % x.rank
    dtype = chain.pick("int32", "int64", "int64")
    size = chain.add("cast", X=size_of(chain, x, axis), in_dtype=2, out_dtype=DTYPE_CODES[dtype])
    last = chain.add("scale", X=size, bias=-1.0)
    start, end, stride = chain.pick(
        (0, size, 1), (1, size, 2), (0, last, 1), (last, -1, -1), (last, 0, -2), (last, size, 1)
    )
    start, end, stride = (
        number(chain, n, dtype) if isinstance(n, int) else n for n in (start, end, stride)
    )
    index = chain.add("range", Start=start, End=end, Step=stride)
    op_type, name = chain.pick(("gather", "axis"), ("index_select", "dim"))
    chain.add(op_type, X=x, Index=index, **{name: axis})


def selection(chain):
    """Sizes that depend on the data."""
    x = chain.tensor(exact, has_axes)
    mask = chain.add("greater_than", X=x, Y=number(chain, chain.pick(0, 1), x.dtype))
    if chain.chance():
        chain.add("masked_select", X=x, Mask=mask, outputs=["Y"])
    else:
        chain.add("gather_nd", X=x, Index=chain.add("where_index", Condition=mask))


def fill(chain):
    x = chain.tensor(numeric, has_axes)
    sizes = [near_size(chain, x, chain.axis(x)) for _ in range(chain.between(1, 2))]
    value = chain.pick(0.0, 1.0, 2.0)
    chain.add("fill_constant", ShapeTensorList=sizes, value=value, dtype=DTYPE_CODES[x.dtype])


def assignment(chain):
    x = chain.tensor(numeric, has_axes)
    span = {"starts": [chain.pick(0, 1, -1)], "ends": [chain.pick(2, 2**31 - 1)]}
    value = chain.weight([1], x.dtype)
    axes, steps = [chain.axis(x) % x.rank], [chain.between(1, 2)]
    dtype = DTYPE_CODES[x.dtype]
    chain.add("set_value", Input=x, ValueTensor=value, axes=axes, steps=steps, dtype=dtype, **span)


def constant(chain):
    """What follows a weight is computed at conversion."""
    shape = [chain.between(1, 4) for _ in range(chain.between(1, 4))]
    chain.add("assign", X=chain.weight(shape, chain.pick("float32", "int64", chain.tensor().dtype)))


STEPS = [
    *(reshape, computed_reshape, reshape_like, transpose, transpose, unit_axes, flatten),
    *(slicing, slicing, computed_slice, joining, split, tile, expand, flip),
    *(gather, gather_range, selection, fill, assignment, constant),
]
