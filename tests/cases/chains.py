"""What goes wrong only between ops, mostly in ONNX Runtime's optimiser."""

from harness import array, whole
from programs import step, var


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
            step("index_select", {"X": "x", "Index": "index"}, {"Out": "y"}),
        ],
    }
    return whole("gathered_range", program, feeds, want=want)


CASES = [
    gathered_range(3, -1, -1, want=[13, 12, 11, 10]),
    gathered_range(-2, 1, 1, want=[12, 13, 10]),
    gathered_range(0, -1, 1, want=[]),
    gathered_range(0, 3, 2, want=[10, 12]),
]
