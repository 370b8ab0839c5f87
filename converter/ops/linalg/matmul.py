"""Products of matrices and vectors."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from string import ascii_lowercase

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops.reduction.reductions import sum_
from paddleops.converter.toolkit import (
    Dim,
    Value,
    axis_of,
    branch,
    full,
    move_axis,
    op,
    product,
    require_equal,
    reshape,
    squeeze,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.shapes import broadcast_size

_FIRST_OF_THREE = 9  # the axis by which `cross` is told to find its own


@lowers("mul", "matmul_with_flatten", keeps_lod="x", near_zero="sums")
def mul(x: Value, y: Value, *, x_num_col_dims: int = 1, y_num_col_dims: int = 1) -> Value:
    for name, count, rank in (("x", x_num_col_dims, x.rank), ("y", y_num_col_dims, y.rank)):
        require(0 < count < rank, f"{name}_num_col_dims must be from 1 to {rank - 1}, not {count}")
    rows, columns = x.shape[:x_num_col_dims], y.shape[y_num_col_dims:]
    left = reshape(x, [*rows, product(x.shape[x_num_col_dims:])])
    right = reshape(y, [product(y.shape[:y_num_col_dims]), product(columns)])
    return reshape(matmul(left, right), [*rows, *columns])


@lowers(
    "matmul", keeps_lod="x", takes_any_rank=True, near_zero="sums", on_complex=overloads.bilinear
)
@lowers("bmm", keeps_lod="x", near_zero="sums", on_complex=overloads.bilinear)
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
    if x.dims is None and y.rank == 2 and not transpose_x:
        return (x @ (move_axis(y, 1, 0) if transpose_y else y)) * alpha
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
    return (left @ right) * alpha


@lowers("mv", keeps_lod="x", on_complex=overloads.bilinear)
def mv(x: Value, vec: Value) -> Value:
    require((x.rank, vec.rank) == (2, 1), "it multiplies a matrix by a vector")
    return matmul(x, vec)


@lowers("dot", on_complex=overloads.bilinear)
def dot(x: Value, y: Value, *, keepdim: bool = False) -> Value:
    return sum_(x * _shaped_like(x, y), [-1], dtype=x.dtype, keepdim=keepdim)


def _shaped_like(x: Value, y: Value) -> Value:
    message = "its operands must have the same shape"
    require(x.rank == y.rank, message)
    for size, other in zip(x.shape, y.shape, strict=True):
        if isinstance(size, int):
            y = require_equal(y, size, other, message)
    return y


@lowers("addmm", "baddbmm", keeps_lod="input")
def addmm(input: Value, x: Value, y: Value, *, beta: float = 1, alpha: float = 1) -> Value:
    """As in BLAS, a term whose factor is 0 is not read, so a NaN in it does no harm."""
    term = matmul(x, y, alpha=alpha)
    term = term if alpha else full(term.shape, 0, term.dtype)
    return term + (input * beta if beta else full(input.shape, 0, input.dtype))


@lowers("multi_dot")
def multi_dot(x: Sequence[Value]) -> Value:
    require(len(x) >= 2, "it needs at least two operands")
    return reduce(matmul, x)


@lowers("kron", on_complex=overloads.bilinear)
def kron(x: Value, y: Value) -> Value:
    rank = max(x.rank, y.rank)
    x, y = (unsqueeze(each, *range(rank - each.rank)) for each in (x, y))
    blocks = unsqueeze(x, *range(1, 2 * rank, 2)) * unsqueeze(y, *range(0, 2 * rank, 2))
    return reshape(blocks, [a * b for a, b in zip(x.shape, y.shape, strict=True)])


@lowers("cross", keeps_lod="x", on_complex=overloads.bilinear)
def cross(x: Value, y: Value, *, axis: int = _FIRST_OF_THREE) -> Value:
    axes = range(x.rank) if axis == _FIRST_OF_THREE else [axis_of(axis, x.rank)]
    possible = [each for each in axes if isinstance(x.shape[each], Value) or x.shape[each] == 3]
    require(possible, "it needs an axis of size 3")
    return _cross_on_first(x, _shaped_like(x, y), possible)


def _cross_on_first(x: Value, y: Value, axes: Sequence[int]) -> Value:
    """Along the first of the axes whose size is 3, which a dynamic batch may happen to be."""
    axis, size = axes[0], x.shape[axes[0]]
    if isinstance(size, Value) and len(axes) > 1:
        return branch(
            op.Equal(size, 3),
            lambda: [_cross_on_first(x, y, [axis])],
            lambda: [_cross_on_first(x, y, axes[1:])],
        )[0]

    def turned(vectors: Value) -> Value:
        return op.Gather(vectors, [1, 2, 0], axis=axis)

    return require_equal(
        turned(x * turned(y) - turned(x) * y), size, 3, "it needs an axis of size 3"
    )


@lowers("bilinear", keeps_lod="x")
def bilinear(x: Value, y: Value, weight: Value, bias: Value | None) -> Value:
    require(
        (x.rank, y.rank, weight.rank) == (2, 2, 3), "X, Y and Weight must have ranks 2, 2 and 3"
    )
    outputs, left, right = weight.shape
    halfway = matmul(x, reshape(transpose(weight, [1, 0, 2]), [left, outputs * right]))
    result = squeeze(matmul(reshape(halfway, [x.shape[0], outputs, right]), unsqueeze(y, 2)), 2)
    return result if bias is None else result + bias


@lowers("einsum", on_complex=overloads.einsum)
def einsum(x: Sequence[Value], *, equation: str) -> Value:
    """ONNX gets plain letters only: runtimes differ on `...`, on capitals and on broadcasting."""
    terms, output = _labels(equation, [each.rank for each in x])
    sizes: dict[str, Dim] = {}
    for term, operand in zip(terms, x, strict=True):
        for label, size in zip(term, operand.shape, strict=True):
            sizes[label] = broadcast_size(sizes.get(label, 1), size)
    require(len(sizes) <= len(ascii_lowercase), "it has more than 26 labels")
    letters = dict(zip(sizes, ascii_lowercase, strict=False))
    operands, spelt = [], []
    for term, operand in zip(terms, x, strict=True):
        spread = [i for i, label in enumerate(term) if operand.shape[i] == 1 != sizes[label]]
        operands.append(squeeze(operand, *spread))
        spelt.append("".join(letters[label] for i, label in enumerate(term) if i not in spread))
    plain = f"{','.join(spelt)}->{''.join(letters[label] for label in output)}"
    return op.Einsum(*operands, equation=plain, shape=[sizes[label] for label in output])


def _labels(equation: str, ranks: Sequence[int]) -> tuple[list[list[str]], list[str]]:
    """A label for each axis of the operands and of the result. Those of `...` are numbers."""
    left, arrow, right = equation.replace(" ", "").replace("...", ".").partition("->")
    terms = left.split(",")
    require(len(terms) == len(ranks), f"{equation!r} does not have {len(ranks)} operands")
    if not arrow:
        once = [label for label, count in Counter(left).items() if count == 1 and label.isalpha()]
        right = "." + "".join(sorted(once))
    unnamed = [rank - len(term.replace(".", "")) for term, rank in zip(terms, ranks, strict=True)]

    def expanded(term: str, count: int) -> list[str]:
        before, dots, after = term.partition(".")
        return [*before, *map(str, range(-count, 0) if dots else ()), *after]

    labels = list(map(expanded, terms, unnamed))
    require(list(map(len, labels)) == list(ranks), f"{equation!r} does not fit the ranks {ranks}")
    require(set(right) <= {".", *left}, f"the result of {equation!r} has a label of its own")
    return labels, expanded(right, max(unnamed))


@lowers("linear_v2", keeps_lod="input", near_zero="sums")
def linear(input: Value, weight: Value, bias: Value, *, transpose_weight: bool = False) -> Value:
    require(weight.rank == 2, f"the weight must have rank 2, not {weight.rank}")
    require(bias.rank <= 1, f"the bias must be a vector, not of rank {bias.rank}")
    return matmul(input, weight, transpose_y=transpose_weight) + bias
