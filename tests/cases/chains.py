"""What goes wrong only between ops, mostly in ONNX Runtime's optimiser."""

from support.harness import array, whole
from support.programs import step, var


def gathered_range(start, end, stride, want):
    """ONNX Runtime would read the bounds as those of a slice."""
    bounds = {"Start": "start", "End": "end", "Step": "stride"}
    feeds = {"x": array([10.0, 11, 12, 13]), "start": array([start]), "end": array([end])}
    program = {
        "vars": [
            *(var(name, list(x.shape), x.dtype.name) for name, x in feeds.items()),
            var("stride", [1], "int64", value=[stride]),
        ],
        "ops": [
            step("range", bounds, {"Out": "index"}),
            step("index_select", {"X": "x", "Index": "index"}, {"Out": "y"}, negative_indices=True),
        ],
    }
    return whole("gathered_range", program, feeds, want=want)


def binary(kind, x, y, result):
    return step(f"elementwise_{kind}", {"X": x, "Y": y}, {"Out": result})


def reciprocal_product(one, dtype, want):
    """ONNX Runtime would divide x by y."""
    shape = list(array(one).shape)
    program = {
        "vars": [var("x", [2], dtype), var("y", [2], dtype), var("one", shape, dtype, value=one)],
        "ops": [binary("div", "one", "y", "inverse"), binary("mul", "inverse", "x", "z")],
    }
    feeds = {"x": array([6, 8], dtype), "y": array([-1, 4], dtype)}
    return whole("reciprocal_product", program, feeds, want=want)


def reciprocal_beside_clip():
    """ONNX Runtime would lose sight of the product, and remove the Relu that it reads."""
    program = {
        "vars": [var("x", [2]), var("one", [1], value=[1])],
        "ops": [
            step("relu", {"X": "x"}, {"Out": "positive"}),
            step("clip", {"X": "positive"}, {"Out": "clipped"}, min=0, max=1),
            step("relu", {"X": "clipped"}, {"Out": "y"}),
            binary("div", "one", "x", "inverse"),
            binary("mul", "inverse", "positive", "z"),
        ],
    }
    return whole("reciprocal_beside_clip", program, {"x": array([-2.0, 4])}, want=([0, 1], [0, 1]))


def near_norm(want, difference=("x", "mean"), ratio=("centred", "root"), power=2, keep_dim=True):
    """ONNX Runtime would take it for a LayerNormalization."""
    constants = {"power": [power], "epsilon": [0], "gain": [2, 2], "bias": [1, 1]}
    over_rows = {"dim": [-1], "keep_dim": keep_dim}
    program = {
        "vars": [var("x", [2, 2]), *(var(k, [len(v)], value=v) for k, v in constants.items())],
        "ops": [
            step("reduce_mean", {"X": "x"}, {"Out": "mean"}, **over_rows),
            binary("sub", *difference, "centred"),
            binary("pow", "centred", "power", "powers"),
            step("reduce_mean", {"X": "powers"}, {"Out": "variance"}, **over_rows),
            binary("add", "variance", "epsilon", "total"),
            step("sqrt", {"X": "total"}, {"Out": "root"}),
            binary("div", *ratio, "normal"),
            binary("mul", "normal", "gain", "scaled"),
            binary("add", "scaled", "bias", "y"),
        ],
    }
    return whole("near_norm", program, {"x": array([[0.0, 4], [8, 0]])}, want=want)


CASES = [
    reciprocal_product([1], "int64", want=[-6, 0]),
    reciprocal_product([[1]], "float32", want=[[-6, 2]]),
    reciprocal_beside_clip(),
    near_norm([[-1, 3], [3, -1]]),
    near_norm([[3, -1], [-1, 3]], difference=("mean", "x")),
    near_norm([[0, 2], [1.5, 0.5]], power=4),
    near_norm([[-1, 3], [3, -1]], ratio=("root", "centred")),
    near_norm([[1 - 4 / 2**0.5, 1], [1 + 12 / 2**0.5, 1 - 8 / 26**0.5]], keep_dim=False),
    gathered_range(3, -1, -1, want=[13, 12, 11, 10]),
    gathered_range(-2, 1, 1, want=[12, 13, 10]),
    gathered_range(0, -1, 1, want=[]),
    gathered_range(0, 3, 2, want=[10, 12]),
]
