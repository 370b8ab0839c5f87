"""Linear algebra and Fourier transforms."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell

spell("trace", rename={"Input": "x", "dim1": "axis1", "dim2": "axis2"})
spell("determinant", "det", rename={"Input": "x"})
spell("inverse", outputs="Output", rename={"Input": "x"})
spell("matrix_power")

spell("cholesky cholesky_solve solve triangular_solve")
spell("lu", outputs="Out Pivots Infos", rename={"pivots": "pivot"})
spell("lu_unpack", outputs="Pmat L U", rename={"Pivots": "y"})
spell("qr", outputs="Q R")
spell("slogdeterminant", "slogdet", rename={"Input": "x"})
spell("lstsq", outputs="Solution Residuals Rank SingularValues")
spell("svd", outputs="U S VH")
spell("eigh", outputs="Eigenvalues Eigenvectors")
spell("eigvalsh", outputs="Eigenvalues", training_outputs="Eigenvectors", rename={"UPLO": "uplo"})


def _matrix_rank(draft: Draft) -> None:
    if draft.kwargs.get("atol_tensor"):
        draft.type = "matrix_rank_tol"
        draft.kwargs.pop("tol", None)


spell("matrix_rank", rename={"TolTensor": "atol_tensor"}, rewrite=_matrix_rank)

_FUSIONS = [f"fused_{how}_{slot}" for how in ("reshape", "transpose") for slot in ("X", "Y", "Out")]
_NOT_FUSED: dict[str, object] = {name: [] for name in _FUSIONS}


spell("mul", only={"scale_x": 1, "scale_y": [1], "scale_out": 1})
spell(
    "matmul",
    rename={"transpose_X": "transpose_x", "transpose_Y": "transpose_y"},
    defaults={"transpose_vectors": True},
    only={**_NOT_FUSED, "head_number": 1},
)
spell(
    "matmul_v2",
    "matmul",
    rename={"trans_x": "transpose_x", "trans_y": "transpose_y"},
    only=_NOT_FUSED,
)
spell("addmm baddbmm", rename={"Alpha": "alpha", "Beta": "beta"})
spell("bilinear_tensor_product", "bilinear")
spell("bmm kron mv")
spell("cross", rename={"dim": "axis"})
spell("dot")
spell("multi_dot")
spell("einsum", training_outputs="InnerCache XShape", rename={"Operands": "x"})

spell("fft_c2c fft_c2r fft_r2c frame overlap_add stft")
spell("lu_solve matrix_rank_atol_rtol", outputs="out")
spell("slogdet_v2", outputs="sign logdet")
spell("svdvals", outputs="s")
