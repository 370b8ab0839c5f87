"""Each gradient op is the derivative of its forward op, as central differences measure it."""

import numpy as np
import pytest

from paddleops.converter.program.binding import parameters_of
from paddleops.converter.program.gradients import forward_type
from paddleops.converter.reference import Evaluation, evaluate
from support.harness import array, canonical, floats

STEP = 1e-6
REFERENCES = Evaluation.registry.definitions


def doubles(*shape, seed=0, low=0.1, high=0.9):
    return floats(*shape, dtype="float64", seed=seed, low=low, high=high)


X, SIGNED, IMAGE = doubles(2, 3), doubles(2, 3, low=-4, high=4), doubles(1, 2, 5, 4)
OF_SIGNED = """abs asinh atan celu cos cosh elu erf exp expm1 gelu hardsigmoid hardswish hardtanh
    leaky_relu log_softmax logsigmoid mish relu relu6 sigmoid silu sin sinh softmax softplus
    softsign square swish tanh"""
OF_FRACTIONS = "acos asin atanh log log10 log1p log2 reciprocal rsqrt sqrt tan"
BINARY = "add atan2 divide elementwise_pow maximum minimum multiply subtract"
REDUCTIONS = "amax amin frobenius_norm logsumexp max mean min sum"
WINDOW = {"kernel_size": [3, 2], "strides": [2, 1], "paddings": [1, 0]}

# A forward op, the tensors that it is differentiated by, and its other arguments.
FORWARD = [
    *((name, {"x": SIGNED}, {}) for name in OF_SIGNED.split()),
    *((name, {"x": X}, {}) for name in OF_FRACTIONS.split()),
    *((name, {"x": doubles(2, 1, 3), "y": doubles(4, 1)}, {}) for name in BINARY.split()),
    *((name, {"x": IMAGE}, {"axis": [1, -1]}) for name in REDUCTIONS.split()),
    ("acosh", {"x": X + 1}, {}),
    ("gelu", {"x": SIGNED}, {"approximate": True}),
    ("softplus", {"x": SIGNED}, {"beta": 2.0, "threshold": 3.0}),
    ("pow", {"x": X}, {"y": 2.5}),
    ("clip", {"x": SIGNED}, {"min": -1.0, "max": 2.0}),
    ("p_norm", {"x": SIGNED}, {"porder": 3.0}),
    ("cumsum", {"x": X}, {"exclusive": True}),
    ("matmul", {"x": doubles(2, 4, 3), "y": doubles(4, 2)}, {"transpose_x": True}),
    ("mul", {"x": doubles(2, 2, 3), "y": doubles(6, 2)}, {}),
    ("slice", {"x": X}, {"axes": [1], "starts": [1], "ends": [3]}),
    ("gather", {"x": X}, {"index": array([2, 0, 2]), "axis": 1}),
    ("tile", {"x": X}, {"repeat_times": [2, 1, 2]}),
    ("transpose", {"x": IMAGE}, {"perm": [1, 2, 3, 0]}),
    ("pad", {"x": X}, {"paddings": [0, 1, 2, 0]}),
    ("pool2d", {"x": IMAGE}, {"pooling_type": "max", **WINDOW}),
    ("pool2d", {"x": IMAGE}, {"pooling_type": "avg", **WINDOW}),
    ("conv2d", {"x": IMAGE, "filter": doubles(3, 2, 2, 2)}, {"strides": [2, 1]}),
    ("layer_norm", {"x": X, "scale": doubles(3), "bias": doubles(3, seed=1)}, {}),
    (
        "batch_norm",
        {"x": IMAGE, "scale": doubles(2), "bias": doubles(2, seed=1)},
        {"mean": doubles(2, seed=2), "variance": doubles(2, seed=3)},
    ),
]


def compute(op_type, count, known):
    """The op's first results, from those of the known arguments that it takes."""
    taken = parameters_of(REFERENCES[op_type].function)
    arguments = {name: value for name, value in known.items() if name in taken}
    case = canonical(op_type, fetch=(1,) * count, **arguments)
    return list(evaluate(case.program(False), case.feeds).values())


def steps_for(tensors):
    return [doubles(*x.shape, seed=7, low=-1) for x in tensors.values()]


def derivative(function, tensors, name, step):
    """Of the function of the tensors, as one of them moves along the step."""
    ahead, behind = (function(tensors | {name: tensors[name] + h * step}) for h in (STEP, -STEP))
    return (ahead - behind) / (2 * STEP)


def assert_agrees(got, want):
    np.testing.assert_allclose(got, want, rtol=1e-6, atol=1e-7)


def first_order(op_type, tensors, others, out_grad):
    (out,) = compute(op_type, 1, tensors | others)
    known = tensors | others | {"out": out, "out_grad": out_grad}
    return compute(f"{op_type}_grad", len(tensors), known)


@pytest.mark.parametrize(("op_type", "tensors", "others"), FORWARD, ids=[row[0] for row in FORWARD])
def test_first_order(op_type, tensors, others):
    out_grad = doubles(*compute(op_type, 1, tensors | others)[0].shape, seed=5)

    def loss(moved):
        return np.sum(compute(op_type, 1, moved | others)[0] * out_grad)

    grads = first_order(op_type, tensors, others, out_grad)
    for name, grad, step in zip(tensors, grads, steps_for(tensors), strict=True):
        assert_agrees(np.sum(grad * step), derivative(loss, tensors, name, step))


SECOND_ORDER = {
    forward_type(name): name for name in REFERENCES if name.endswith(("_double_grad", "_grad_grad"))
}
# What each gives before the gradient by `grad_out`, where that is not one for each tensor.
BY_OUT = dict.fromkeys(["rsqrt", "sigmoid", "sqrt", "tanh"], ("out",)) | {"divide": ("y", "out")}
LINEAR = dict.fromkeys(
    ["abs", "add", "clip", "leaky_relu", "pad", "pool2d", "relu", "subtract"], ()
)
TWICE = [row for row in FORWARD if row[0] in SECOND_ORDER and row[2].get("pooling_type") != "max"]


@pytest.mark.parametrize(("op_type", "tensors", "others"), TWICE, ids=[row[0] for row in TWICE])
def test_second_order(op_type, tensors, others):
    (out,) = compute(op_type, 1, tensors | others)
    grad_out, steps = doubles(*out.shape, seed=5), steps_for(tensors)
    known = tensors | others | {"out": out, "grad_out": grad_out}
    known |= {f"grad_{name}_grad": step for name, step in zip(tensors, steps, strict=True)}
    known["grad_x"] = first_order(op_type, tensors, others, grad_out)[0]
    names = [*(BY_OUT | LINEAR).get(op_type, tensors), "grad_out"]
    results = dict(zip(names, compute(SECOND_ORDER[op_type], len(names), known), strict=True))

    # What it gives for `out` reaches the tensors through the first-order op.
    through_out = first_order(op_type, tensors, others, results.get("out", np.zeros_like(out)))
    totals = [results.get(name, 0) + rest for name, rest in zip(tensors, through_out, strict=True)]

    def loss(moved):
        grads = first_order(
            op_type, {name: moved[name] for name in tensors}, others, moved["grad_out"]
        )
        return sum(np.sum(grad * step) for grad, step in zip(grads, steps, strict=True))

    point = tensors | {"grad_out": grad_out}
    for name, total in zip(point, [*totals, results["grad_out"]], strict=True):
        direction = doubles(*point[name].shape, seed=9, low=-1)
        assert_agrees(np.sum(total * direction), derivative(loss, point, name, direction))
