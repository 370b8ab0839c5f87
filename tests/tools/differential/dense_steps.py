"""Steps that compute: arithmetic, reductions and the layers of a network."""

from tools.differential.chain import DTYPE_CODES, exact, floating, has_axes, need, numeric

SMOOTH = "sigmoid tanh gelu swish hard_swish hard_sigmoid leaky_relu softplus elu sin erf".split()
COMPARISONS = "equal not_equal less_than less_equal greater_than greater_equal".split()


def partner(chain, x):
    """A second operand that is likely to broadcast with x."""
    sizes = [size if chain.chance(0.6) else (1, 1) for size in x.sizes[chain.between(0, x.rank) :]]
    match chain.pick("earlier", "feed", "weight", "weight", "neutral"):
        case "earlier":
            return chain.tensor(lambda y: y.dtype == x.dtype)
        case "feed":
            return chain.feed(sizes or [(1, 1)], x.dtype)
        case "neutral":
            return chain.weight([1] * chain.between(1, 4), x.dtype, low=0, high=chain.pick(0, 4))
    return chain.weight([size[0] if len(set(size)) == 1 else 1 for size in sizes] or [1], x.dtype)


def activation(chain):
    if chain.chance():
        chain.add(chain.pick("relu", "relu", "relu6", "abs", "square"), X=chain.tensor(floating))
    else:
        chain.add(chain.pick(*SMOOTH), X=chain.tensor(floating), rounds=True)


def rounding(chain):
    chain.add(chain.pick("floor", "ceil", "round", "sign"), X=chain.tensor(floating, exact))


def scale(chain):
    factor, bias = chain.pick(1.0, -1.0, 0.5, 2.0, 0.0), chain.pick(0.0, 0.0, 1.0, -3.0)
    x = chain.tensor(numeric)
    chain.add("scale", X=x, scale=factor, bias=bias, bias_after_scale=chain.chance())


def clip(chain):
    low, high = chain.pick(-3.0, -1.0, 0.0, 1.0), chain.pick(1.0, 6.0)
    chain.add("clip", X=chain.tensor(numeric), min=low, max=high)


def cast(chain):
    x = chain.tensor()
    dtype = chain.pick(*DTYPE_CODES if x.is_exact else ("float32", "float64"))
    chain.add("cast", X=x, in_dtype=DTYPE_CODES[x.dtype], out_dtype=DTYPE_CODES[dtype])


def binary(chain):
    x = chain.tensor(numeric)
    x, y = chain.random.sample([x, partner(chain, x)], 2)
    kind = chain.pick("add", "add", "sub", "mul", "mul", "max", "min")
    chain.add(f"elementwise_{kind}", X=x, Y=y)


def division(chain):
    x = chain.tensor(numeric)
    y = partner(chain, x)
    need(y.is_exact and all(run.data.all() for run in y.runs))
    kind = "div" if floating(x) else chain.pick("div", "mod", "floordiv")
    chain.add(f"elementwise_{kind}", X=x, Y=y, rounds=floating(x))


def per_channel(chain):
    x = chain.tensor(numeric, has_axes)
    axis = chain.pick(min(1, x.rank - 1), chain.axis(x) % x.rank)
    y = chain.weight([x.size(axis)], x.dtype)
    chain.add(f"elementwise_{chain.pick('add', 'mul', 'sub')}", X=x, Y=y, axis=axis)


def choice(chain):
    x = chain.tensor(exact)
    mask = chain.add(chain.pick(*COMPARISONS), X=x, Y=partner(chain, x))
    if chain.chance(0.3):
        mask = chain.add("logical_not", X=mask)
    if mask.sizes == x.sizes and chain.chance(0.7):
        other = chain.add("fill_any_like", X=x, value=chain.pick(0.0, 1.0))
        first, second = chain.random.sample([x, other], 2)
        chain.add("where", Condition=mask, X=first, Y=second)


def reduction(chain):
    x = chain.tensor(has_axes)
    kinds = ("sum", "max", "min", "mean") if floating(x) else ("sum", "max", "min")
    kind = chain.pick(*kinds if numeric(x) else ("any", "all"))
    axes = [axis - chain.pick(0, x.rank) for axis in chain.axes(x)]
    over = {"dim": axes, "reduce_all": len(axes) == x.rank, "keep_dim": chain.chance()}
    chain.add(f"reduce_{kind}", X=x, rounds=kind == "mean", **over)


def running_sum(chain):
    x = chain.tensor(numeric, has_axes)
    # Not `exclusive`, which Paddle's executor gets wrong when it computes in place.
    chain.add("cumsum", X=x, axis=chain.axis(x), reverse=chain.chance())


def ranking(chain):
    x = chain.tensor(exact, has_axes)
    if chain.chance():
        kind = chain.pick("arg_max", "arg_min")
        chain.add(kind, X=x, axis=chain.axis(x), keepdims=chain.chance())
    else:
        chain.add("top_k_v2", X=x, k=chain.between(1, 2), axis=chain.axis(x))


def softmax(chain):
    x = chain.tensor(floating, has_axes)
    chain.add(chain.pick("softmax", "log_softmax"), X=x, axis=chain.axis(x), rounds=True)


def product(chain):
    x = chain.tensor(floating, has_axes)
    flip_x, flip_y = x.rank > 1 and chain.chance(0.3), chain.chance(0.3)
    if chain.chance(0.3):
        y, flip_y = x, x.rank > 1 and not flip_x
    else:
        shape = [x.size(-2 if flip_x else -1), *chain.pick([], [1], [3], [4])]
        flip_y &= len(shape) > 1
        y = chain.weight(shape[::-1] if flip_y else shape, x.dtype)
    chain.add("matmul_v2", X=x, Y=y, trans_x=flip_x, trans_y=flip_y)


def fully_connected(chain):
    x = chain.tensor(floating, lambda x: x.rank > 1)
    width = chain.between(1, 4)
    y = chain.weight([x.size(-1), width], x.dtype)
    y = chain.add("mul", X=x, Y=y, x_num_col_dims=x.rank - 1)
    chain.add("elementwise_add", X=y, Y=chain.weight([width], x.dtype))


def image(chain):
    return chain.tensor(floating, lambda x: x.rank == 4 and 0 not in sum(x.sizes[1:], ()))


def pair(chain, low, high):
    return [chain.between(low, high), chain.between(low, high)]


def convolution(chain):
    x, layout = image(chain), chain.pick("NCHW", "NCHW", "NHWC")
    channels = x.size(1 if layout == "NCHW" else 3)
    groups, kernel = chain.pick(1, 1, channels), chain.pick([1, 1], pair(chain, 1, 3))
    op_type, shape = chain.pick(
        *[("conv2d", [groups * chain.between(1, 3), channels // groups])] * 3,
        ("conv2d_transpose", [channels, chain.between(1, 2)]),
    )
    chain.add(
        op_type,
        Input=x,
        Filter=chain.weight([*shape, *kernel], x.dtype),
        outputs=["Output"],
        groups=groups,
        strides=pair(chain, 1, 2),
        paddings=chain.pick([0, 0], pair(chain, 0, 1)),
        padding_algorithm=chain.pick("EXPLICIT", "EXPLICIT", "SAME"),
        data_format=layout,
    )


def pooling(chain):
    kind, kernel = chain.pick("max", "avg"), pair(chain, 1, 3)
    window = {
        "strides": pair(chain, 1, 2),
        "paddings": [chain.between(0, size // 2) for size in kernel],
        "ceil_mode": min(kernel) > 1 and chain.chance(),
        "exclusive": chain.chance(),
    }
    form = chain.pick(window, window, {"global_pooling": True}, {"adaptive": kind == "avg"})
    chain.add("pool2d", X=image(chain), pooling_type=kind, ksize=kernel, rounds=True, **form)


def padding(chain):
    x = chain.tensor(floating, has_axes)
    sides = [chain.pick(0, 0, 1, 2) for _ in range(2 * x.rank)]
    if x.rank == 4 and chain.chance(0.8):
        sides[:4] = [0] * 4
    chain.add("pad", X=x, paddings=sides, pad_value=chain.pick(0.0, 0.0, 1.0))


def resizing(chain):
    height, width = pair(chain, 1, 7)
    size = chain.pick({"out_h": height, "out_w": width}, {"scale": [2.0, chain.pick(1.0, 1.5)]})
    method = chain.pick("nearest", "bilinear")
    chain.add(
        f"{method}_interp_v2",
        X=image(chain),
        interp_method=method,
        align_corners=chain.chance(0.3),
        align_mode=chain.between(0, 1),
        rounds=True,
        **size,
    )


def normalisation(chain):
    x = chain.tensor(floating, lambda x: x.rank > 1)
    if chain.chance(0.7):
        slots = ("Scale", "Bias", "Mean", "Variance")
        given = {slot: chain.weight([x.size(1)], x.dtype, low=1) for slot in slots}
        chain.add("batch_norm", X=x, outputs=["Y"], is_test=True, rounds=True, **given)
    else:
        given = {slot: chain.weight([x.size(-1)], x.dtype) for slot in ("Scale", "Bias")}
        given |= {"begin_norm_axis": x.rank - 1, "epsilon": 1e-3}
        need(x.is_exact)  # it magnifies the rounding of a row that is nearly constant
        chain.add("layer_norm", X=x, outputs=["Y"], rounds=True, **given)


def block(chain):
    """A product among the steps that converters and runtimes fuse with it."""
    around = (scale, per_channel, normalisation, activation, padding, clip, binary)
    chain.pick(*around)(chain)
    chain.pick(convolution, convolution, product, fully_connected, pooling)(chain)
    for _ in range(chain.between(1, 2)):
        chain.pick(*around)(chain)


STEPS = [
    *(activation, rounding, scale, clip, cast, binary, binary, division, per_channel, choice),
    *(reduction, running_sum, ranking, softmax, product, fully_connected),
    *(convolution, pooling, padding, resizing, normalisation, block, block),
]
