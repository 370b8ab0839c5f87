"""Products of matrices and vectors."""

from paddleops.converter.errors import require
from paddleops.converter.graph import Value, move_axis, product, reshape, squeeze, unsqueeze
from paddleops.converter.ops import lowers


@lowers("mul", keeps_lod="x")
def mul(x: Value, y: Value, *, x_num_col_dims: int = 1, y_num_col_dims: int = 1) -> Value:
    for name, count, rank in (("x", x_num_col_dims, x.rank), ("y", y_num_col_dims, y.rank)):
        require(0 < count < rank, f"{name}_num_col_dims must be from 1 to {rank - 1}, not {count}")
    rows, columns = x.shape[:x_num_col_dims], y.shape[y_num_col_dims:]
    left = reshape(x, [*rows, product(x.shape[x_num_col_dims:])])
    right = reshape(y, [product(y.shape[:y_num_col_dims]), product(columns)])
    return reshape(matmul(left, right), [*rows, *columns])


@lowers("matmul", keeps_lod="x")
def matmul(
    x: Value,
    y: Value,
    *,
    transpose_x: bool = False,
    transpose_y: bool = False,
    alpha: float = 1,
    transpose_vectors: bool = False,
) -> Value:
    """A vector is a row on the left and a column on the right. Only 1.x could transpose it."""
    require(x.rank and y.rank, "its operands must have at least one axis")
    require(x.dtype == y.dtype, f"its operands must have one dtype, not {x.dtype} and {y.dtype}")
    left, right = x, y
    if transpose_x and (x.rank > 1 or transpose_vectors):
        left = move_axis(x, -1, -2) if x.rank > 1 else unsqueeze(x, 1)
    if transpose_y and (y.rank > 1 or transpose_vectors):
        right = move_axis(y, -1, -2) if y.rank > 1 else unsqueeze(y, 0)
    inner = left.shape[-1], right.shape[-min(right.rank, 2)]
    if all(isinstance(size, int) for size in inner):
        require(inner[0] == inner[1], f"rows of {inner[0]} cannot multiply columns of {inner[1]}")
    if right.rank == 1:
        # ONNX Runtime misreads a vector once it has fused a Transpose into the product.
        return squeeze(left @ unsqueeze(right, 1), -1) * alpha
    if left.rank == 1:
        return squeeze(unsqueeze(left, 0) @ right, -2) * alpha
    return (left @ right) * alpha
