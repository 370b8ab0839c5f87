"""The symmetric eigendecomposition and the SVD: scaled, sorted, and with definite signs."""

from paddleops.converter.base.dtypes import FLOAT64
from paddleops.converter.graph.emit import op, with_shape
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.checks import fail_if
from paddleops.converter.toolkit.control.flow import branch
from paddleops.converter.toolkit.linalg.householder import factor_qr
from paddleops.converter.toolkit.linalg.jacobi import diagonalize, orthogonalize_rows
from paddleops.converter.toolkit.linalg.matrices import (
    column_numbers,
    count_along_last,
    identity,
    largest_magnitude,
    main_diagonal,
    pad_to,
    row_numbers,
    scale_of,
    sum_along,
    take_rows,
    transposed,
)
from paddleops.converter.toolkit.shapes import (
    broadcast_to,
    cast,
    full,
    maximum,
    minimum,
    reshape,
    unsqueeze,
)

# Elements this close to a vector's largest are tied with it, so that rounding picks no sign.
_TIED = 0.999


def decompose_symmetric(x: Value, *, upper: bool = False) -> tuple[Value, Value]:
    """Ascending eigenvalues, and the eigenvectors as columns. Only one triangle is read."""
    if 0 in x.shape:  # ONNX Runtime 1.23 fails on the empty constants that the steps would fold to
        return full(x.shape[:-1], 0, FLOAT64), x
    rows, columns = row_numbers(x), column_numbers(x)
    x = op.Where(rows <= columns if upper else rows >= columns, x, transposed(x), shape=x.shape)
    x, scale = _normalize(x)
    values, vectors = diagonalize(x)
    values = unsqueeze(values, -1)
    places = _sorted_places(values)
    vectors = _place_rows(vectors * _leading_signs(vectors), places)
    return reshape(_place_rows(values, places) * scale, x.shape[:-1]), transposed(vectors)


def decompose_singular(x: Value, *, full_matrices: bool = False) -> tuple[Value, Value, Value]:
    """U, the descending singular values, and Vᵀ."""
    *batch, rows, columns = x.shape
    long, short = maximum(rows, columns), minimum(rows, columns)
    u_columns, vt_rows = (rows, columns) if full_matrices else (short, short)
    if 0 in x.shape:  # as in `decompose_symmetric`
        values = full([*batch, short], 0, FLOAT64)
        return identity(batch, rows, u_columns), values, identity(batch, vt_rows, columns)
    is_tall = rows >= columns
    (tall,) = branch(is_tall, lambda: [x], lambda: [transposed(x)])
    tall, scale = _normalize(with_shape(tall, [*batch, long, short]))
    u, values, vt = _full_svd(tall) if full_matrices else _reduced_svd(tall)
    u, vt = branch(is_tall, lambda: [u, vt], lambda: [transposed(vt), transposed(u)])
    return (
        with_shape(u, [*batch, rows, u_columns]),
        reshape(values * scale, [*batch, short]),
        with_shape(vt, [*batch, vt_rows, columns]),
    )


def _reduced_svd(x: Value) -> tuple[Value, Value, Value]:
    """Of tall matrices. A pivoted QR first makes them square, and the sweeps few."""
    size = x.shape[-1]
    qr = factor_qr(x, pivoting=True)
    r = with_shape(qr.reduced_r, [*x.shape[:-2], size, size])
    rows, rotations = orthogonalize_rows(r)
    unit = largest_magnitude(rows, -1)
    values = op.Sqrt(sum_along((rows / unit) * (rows / unit), -1)) * unit
    places = _sorted_places(-values)
    values, rows, rotations = (_place_rows(y, places) for y in (values, rows, rotations))

    # A QR gives the rows a length of 1, and also finds directions for those that are 0.
    directions = factor_qr(transposed(rows))
    vt = transposed(_place_rows(directions.q(size), transposed(qr.order)))
    flips = op.Where(unsqueeze(main_diagonal(directions.r), -1) < 0, cast(-1, FLOAT64), 1)
    signs = _leading_signs(vt)
    u = qr.apply_q(pad_to(transposed(rotations * (flips * signs)), x.shape[-2:]))
    return u, values, vt * signs


def _full_svd(x: Value) -> tuple[Value, Value, Value]:
    """Of tall matrices. The further columns of U are those of the complete QR."""
    *batch, rows, columns = x.shape
    qr = factor_qr(x)
    u, values, vt = _reduced_svd(with_shape(qr.reduced_r, [*batch, columns, columns]))
    ones = identity(batch, rows, rows)
    u = op.Where(column_numbers(ones) < columns, pad_to(u, [rows, rows]), ones, shape=ones.shape)
    return qr.apply_q(u), values, vt


def _normalize(x: Value) -> tuple[Value, Value]:
    x = fail_if(x, ~(op.Abs(x) < float("inf")), "a matrix holds NaN or infinity")
    scale = scale_of(x)
    return with_shape(x / scale, x.shape), scale


def _sorted_places(keys: Value) -> Value:
    """Where each number of a column belongs in ascending order. Ties keep their order."""
    others = transposed(keys)
    is_earlier = column_numbers(others) < row_numbers(keys)
    places = count_along_last((others < keys) | (op.Equal(others, keys) & is_earlier))
    return reshape(places, keys.shape)


def _place_rows(x: Value, places: Value) -> Value:
    """Each row moved to its place."""
    numbers = broadcast_to(row_numbers(x), places.shape)
    return take_rows(x, op.ScatterElements(numbers, places, numbers, axis=x.rank - 2))


def _leading_signs(rows: Value) -> Value:
    """The sign of each row's largest element, or of the first such."""
    is_large = op.Abs(rows) >= largest_magnitude(rows, -1) * _TIED
    count = op.CumSum(cast(is_large, FLOAT64), rows.rank - 1)
    return op.Sign(sum_along(op.Where(is_large & op.Equal(count, 1), rows, 0), -1))
