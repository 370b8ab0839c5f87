"""Runs of ops that ONNX Runtime fuses, each with the variations that must stop it."""

from tools.differential import dense_steps, layout_steps
from tools.differential.chain import DTYPE_CODES, floating, has_axes, need, numeric
from tools.differential.dense_steps import partner


def apply(chain, kind, x, y):
    """Arithmetic, with its operands either way round."""
    x, y = chain.random.sample([x, y], 2)
    return chain.add(f"elementwise_{kind}", X=x, Y=y)


def scalar(chain, value, x):
    return chain.constant(value, x.dtype) if chain.chance() else chain.constant([value], x.dtype)


def written_out_norm(chain):
    x = chain.tensor(floating, has_axes, lambda x: x.is_exact)
    over = {"dim": chain.pick([-1], [-1], chain.axes(x)), "keep_dim": chain.chance(0.9)}
    if chain.chance(0.7):
        x = apply(chain, "sub", x, chain.add("reduce_mean", X=x, rounds=True, **over))
    if chain.chance(0.2):
        squares = chain.add("square", X=x)
    else:
        squares = chain.add("elementwise_pow", X=x, Y=scalar(chain, chain.pick(2, 2, 2, 4), x))
    variance = chain.add("reduce_mean", X=squares, rounds=True, **over)
    deviation = chain.add("sqrt", X=apply(chain, "add", variance, scalar(chain, 0.25, x)))
    y = chain.add("elementwise_div", X=x, Y=deviation)
    for kind in ("mul", "add"):
        term = chain.weight([x.size(-1)], x.dtype) if chain.chance() else partner(chain, y)
        y = apply(chain, kind, y, term)


def residual_norm(chain):
    sizes = [chain.any_size(), chain.any_size(), (4, 4)]
    x = chain.feed(sizes, "float32")
    other = chain.feed([size if chain.chance(0.7) else (1, 1) for size in sizes], x.dtype)
    if chain.chance():
        x = apply(chain, "add", x, chain.weight(chain.pick([4], [1]), x.dtype))
    terms = {slot: chain.weight([4], x.dtype) for slot in ("Scale", "Bias") if chain.chance(0.9)}
    x = apply(chain, "add", x, other)
    chain.add("layer_norm", X=x, begin_norm_axis=2, outputs=["Y"], rounds=True, **terms)


def gate(chain):
    x = chain.tensor(floating)
    if chain.chance():
        x = apply(chain, "add", x, partner(chain, x))
    if chain.chance():
        chain.add("gelu", X=x, approximate=chain.chance(), rounds=True)
    else:
        scaled = apply(chain, "mul", x, chain.weight([1] * chain.between(0, 4), x.dtype))
        apply(chain, "mul", x, chain.add("sigmoid", X=chain.pick(x, scaled), rounds=True))


def reciprocal_product(chain):
    x = chain.tensor(numeric, lambda x: x.is_exact)
    divisor = chain.feed(x.sizes[chain.between(0, x.rank) :], x.dtype, low=1)
    one = chain.constant(1, x.dtype) if chain.chance() else chain.constant([[1]], x.dtype)
    apply(chain, "mul", chain.add("elementwise_div", X=one, Y=divisor, rounds=floating(x)), x)


def round_trip(chain):
    x = y = chain.tensor(lambda x: x.is_exact)
    for dtype in (chain.pick(*DTYPE_CODES), chain.pick(x.dtype, *DTYPE_CODES)):
        y = chain.add("cast", X=y, in_dtype=DTYPE_CODES[y.dtype], out_dtype=DTYPE_CODES[dtype])


def clipped_relu(chain):
    chain.add("relu", X=chain.tensor(floating))
    dense_steps.clip(chain)


def scaled_product(chain):
    """Scales and transposes on either side of a product of two variables."""
    x = chain.tensor(floating, has_axes)
    y = chain.feed([*x.sizes[:-2], x.sizes[-1], *chain.pick([], [(3, 3)])], x.dtype)
    if chain.chance():
        order = chain.random.sample(range(x.rank), x.rank)
        x = chain.feed([x.sizes[order.index(axis)] for axis in range(x.rank)], x.dtype)
        x = chain.add("transpose2", X=x, axis=order)
    if chain.chance():
        y = apply(chain, "mul", y, chain.weight([1] * chain.between(0, 3), x.dtype))
    z = chain.add("matmul_v2", X=x, Y=y)
    apply(chain, chain.pick("add", "mul"), z, partner(chain, z))


def padded_window(chain):
    x = chain.feed([chain.any_size(), (2, 2), (4, 5), (5, 3)], "float32")
    sides = [chain.between(0, 2) for _ in range(4)]
    chain.add("pad", X=x, paddings=[0, 0, 0, 0, *sides])
    chain.pick(dense_steps.pooling, dense_steps.pooling, dense_steps.convolution)(chain)


def blocked_layout(chain):
    """With enough channels, ONNX Runtime runs what follows a convolution in a layout of its own."""
    x = chain.feed([(1, 2), (3, 3), chain.pick((3, 3), (2, 4), (1, 3)), (3, 3)], "float32")
    channels = chain.pick(8, 16, 16, 20)
    first, second = (
        chain.add(
            "conv2d",
            Input=x,
            Filter=chain.weight([channels, 3, 1, 1], x.dtype, low=-2, high=2),
            strides=strides,
            outputs=["Output"],
        )
        for strides in ([1, 1], chain.pick([1, 1], [4, 4], [4, 1]))
    )
    if chain.chance():
        apply(chain, chain.pick("add", "mul"), first, second)
    followers = (dense_steps.pooling, dense_steps.resizing, dense_steps.block, layout_steps.joining)
    chain.pick(*followers, layout_steps.transpose)(chain)


def unstacking(chain):
    x = chain.tensor(numeric, has_axes)
    axis = chain.axis(x) % x.rank
    size = min(x.sizes[axis])
    need(size <= 4)
    for at in chain.random.sample(range(size), size):
        if chain.chance(0.7):
            index = chain.constant(chain.pick(at, [at]), "int64")
            chain.add("gather", X=x, Index=index, axis=axis)
        else:
            chain.add("slice", Input=x, axes=[axis], starts=[at], ends=[at + 1])


STEPS = [
    *(written_out_norm, residual_norm, gate, reciprocal_product, round_trip, clipped_relu),
    *(scaled_product, padded_window, blocked_layout, unstacking),
]
