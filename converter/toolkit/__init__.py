"""What lowerings build with. The names that most of them need are gathered here."""

from paddleops.converter.graph.emit import constant, emit, op, vector, with_shape
from paddleops.converter.graph.value import Dim, Scalar, Value
from paddleops.converter.toolkit.checks import fail_if, require_equal
from paddleops.converter.toolkit.complex import Complex
from paddleops.converter.toolkit.control.flow import branch, loop
from paddleops.converter.toolkit.control.scan import scan
from paddleops.converter.toolkit.custom_nodes import custom_op
from paddleops.converter.toolkit.ragged.buckets import Bucket, in_buckets
from paddleops.converter.toolkit.ragged.segments import Segments
from paddleops.converter.toolkit.shapes import (
    arange,
    as_rows,
    axis_of,
    broadcast_to,
    cast,
    full,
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
from paddleops.converter.toolkit.sizes import is_size
