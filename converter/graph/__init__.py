"""An ONNX graph under construction, and all that a lowering uses to add to it."""

from paddleops.converter.graph import kernels  # noqa: F401  (it registers its stand-ins)
from paddleops.converter.graph.buckets import Bucket, in_buckets
from paddleops.converter.graph.complex import Complex
from paddleops.converter.graph.control import branch, loop
from paddleops.converter.graph.emit import constant, emit, op, restated, vector
from paddleops.converter.graph.functions import custom_op
from paddleops.converter.graph.guards import checked, require_equal
from paddleops.converter.graph.segments import Segments
from paddleops.converter.graph.shapes import (
    arange,
    as_rows,
    axis_of,
    broadcast_to,
    cast,
    filled,
    maximum,
    minimum,
    move_axis,
    numbers_of,
    product,
    reshape,
    slice_axis,
    split_axis,
    squeeze,
    transpose,
    unsqueeze,
)
from paddleops.converter.graph.sizes import is_size
from paddleops.converter.graph.sweeps import sweep
from paddleops.converter.graph.value import Dim, Scalar, Value

__all__ = [
    "Bucket",
    "Complex",
    "Dim",
    "Scalar",
    "Segments",
    "Value",
    "arange",
    "as_rows",
    "axis_of",
    "branch",
    "broadcast_to",
    "cast",
    "checked",
    "constant",
    "custom_op",
    "emit",
    "filled",
    "in_buckets",
    "is_size",
    "loop",
    "maximum",
    "minimum",
    "move_axis",
    "numbers_of",
    "op",
    "product",
    "require_equal",
    "reshape",
    "restated",
    "slice_axis",
    "split_axis",
    "squeeze",
    "sweep",
    "transpose",
    "unsqueeze",
    "vector",
]
