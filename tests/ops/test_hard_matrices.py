"""The factorisations on matrices that are hard for them.

Such a matrix does not determine its factors, so these test what makes them factors: that they
multiply back to it, and are orthogonal where they should be.
"""

from functools import cache

import numpy as np
import pytest

import paddleops
from paddleops.converter.export.build import build
from support.harness import canonical, floats, weight

RESULTS = {"eigh": 2, "svd": 3, "qr": 2, "lu": 3, "slogdet_v2": 2}
SOLVERS = ("solve", "triangular_solve", "cholesky_solve", "lstsq")


@cache
def converted(op_type, **attrs):
    operands = [np.ones((2, 2, 2))] * (2 if op_type in SOLVERS else 1)
    fetch = (1,) * RESULTS.get(op_type, 1)
    case = canonical(op_type, *operands, fetch=fetch, dynamic="all", **attrs)
    return paddleops.Session(build(case.program(True)).whole())


def compute(op_type, *matrices, **attrs):
    feeds = {f"in{k}": np.array([x], np.float64) for k, x in enumerate(matrices)}
    return [y[0] for y in converted(op_type, **attrs).run(feeds).values()]


def noise(*shape, seed=0):
    return floats(*shape, dtype="float64", seed=seed)


def hilbert(size):
    return 1 / (np.add.outer(range(size), range(size)) + 1)


def with_spectrum(values):
    q = np.linalg.qr(noise(len(values), len(values)))[0]
    return q * values @ q.T


GRADES = np.logspace(0, -150, 20)
MATRICES = {
    "random": noise(100, 100),
    "hilbert": hilbert(100),
    "graded": GRADES[:, None] * noise(20, 20) * GRADES,
    "graded upwards": GRADES[::-1, None] * noise(20, 20) * GRADES[::-1],
    "graded spectrum": with_spectrum(np.logspace(0, -20, 30)),
    "repeated": with_spectrum(np.repeat([-1, 0, 1, 2], 15)),
    "clustered": with_spectrum(1 + np.arange(31) * 1e-15),
    "wilkinson": np.diag(np.abs(np.arange(-10, 11))) + np.eye(21, k=1) + np.eye(21, k=-1),
    "low rank": noise(40, 3) @ noise(3, 40),
    "ones": np.ones((33, 33)),
    "zero": np.zeros((4, 4)),
    "shift": np.eye(9, k=-1),
    "tiny": noise(6, 6) * 1e-300,
    "huge": noise(6, 6) * 1e300,
    "tall": noise(50, 2) @ noise(2, 7),
    "wide": hilbert(30)[:12],
}
SQUARE = [name for name, x in MATRICES.items() if x.shape[0] == x.shape[1]]


def assert_near(got, want, scale=None):
    scale = np.abs(want).max() if scale is None else scale
    np.testing.assert_allclose(got, want, rtol=0, atol=1e-12 * scale, equal_nan=False)


def assert_orthonormal(columns):
    assert_near(columns.T @ columns, np.eye(columns.shape[1]))


@pytest.mark.parametrize("full_matrices", [False, True])
@pytest.mark.parametrize("name", MATRICES)
def test_svd(name, full_matrices):
    x = MATRICES[name]
    u, values, vt = compute("svd", x, full_matrices=full_matrices)
    assert_near(values, np.linalg.svd(x, compute_uv=False))
    assert_near(u[:, : len(values)] * values @ vt[: len(values)], x)
    assert_orthonormal(u)
    assert_orthonormal(vt.T)


@pytest.mark.parametrize("name", SQUARE)
def test_eigh(name):
    x = MATRICES[name] + MATRICES[name].T
    values, vectors = compute("eigh", x)
    assert_near(values, np.linalg.eigvalsh(x))
    assert_near(vectors * values @ vectors.T, x)
    assert_orthonormal(vectors)


@pytest.mark.parametrize("name", MATRICES)
def test_qr(name):
    q, r = compute("qr", MATRICES[name])
    assert_near(q @ r, MATRICES[name])
    assert_orthonormal(q)
    assert not np.tril(r, -1).any()


@pytest.mark.parametrize("name", MATRICES)
def test_lu(name):
    x = MATRICES[name].copy()
    packed, pivots, _ = compute("lu", x)
    for row, other in enumerate(pivots - 1):
        x[[row, other]] = x[[other, row]]
    lower = np.tril(packed, -1) + np.eye(*x.shape)
    assert_near(lower[:, : len(pivots)] @ np.triu(packed)[: len(pivots)], x)
    assert np.abs(lower).max() <= 1


@pytest.mark.parametrize("name", ["random", "hilbert", "graded", "tiny", "huge"])
def test_solve_leaves_a_small_residual(name):
    a = MATRICES[name]
    b = a @ noise(len(a), 2)
    (x,) = compute("solve", a, b)
    assert_near(a @ x, b, scale=np.abs(a).max() * np.abs(x).max())


@pytest.mark.parametrize("name", ["low rank", "ones", "zero", "tall", "tiny", "huge"])
def test_least_squares_is_the_shortest_solution(name):
    a, b = MATRICES[name], noise(len(MATRICES[name]), 2)
    (x,) = compute("lstsq", a, b, rcond=1e-10, driver="gelsy")
    assert_near(x, np.linalg.lstsq(a, b, 1e-10)[0])


def test_only_gelsy_fails_where_rcond_drops_more_than_noise():
    a, b = np.diag([1, 0.1]), np.ones((2, 1))
    assert_near(compute("lstsq", a, b, rcond=0.5, driver="gelsd")[0], [[1], [0]])
    with pytest.raises(paddleops.Error, match="Use gelsd"):
        compute("lstsq", a, b, rcond=0.5, driver="gelsy")


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_cholesky(scale):
    (lower,) = compute("cholesky", hilbert(10) * scale)
    assert_near(lower @ lower.T, hilbert(10) * scale)


@pytest.mark.parametrize(
    ("op_type", "matrices", "message"),
    [
        ("solve", [[[1, 2], [2, 4]], np.eye(2)], "singular"),
        ("solve", [np.eye(2), np.eye(3)], "as many rows"),
        ("cholesky", [[[1, 2], [2, 4]]], "not positive definite"),
        ("cholesky", [-np.eye(3)], "not positive definite"),
        ("lstsq", [MATRICES["tall"], noise(50, 1)], "full rank"),
        ("eigh", [np.ones((2, 3))], "must be square"),
        *(
            (op_type, [[[1, 0], [bad, 1]]], "NaN or infinity")
            for op_type in ["svd", "svdvals", "eigh", "eigvalsh", "matrix_rank"]
            for bad in [np.nan, np.inf]
        ),
    ],
)
def test_the_run_fails(op_type, matrices, message):
    with pytest.raises(paddleops.Error, match=message):
        compute(op_type, *matrices)


@pytest.mark.parametrize("op_type", ["solve", "qr", "lu"])
def test_nan_spreads(op_type):
    x = np.array([[1, 0, 0], [0, np.nan, 0], [0, np.nan, 1]])
    assert np.isnan(compute(op_type, *[x] * (2 if op_type in SOLVERS else 1))[0]).any()


def test_solve_fails_where_the_batch_size_would_change_the_rank_of_its_result():
    case = canonical("solve", floats(2, 3, 3), weight(floats(3, 3)))
    runner = paddleops.Session(build(case.program(True)).whole())
    with pytest.raises(paddleops.Error, match="take Y for vectors"):
        runner.run({"in0": floats(3, 3, 3)})
