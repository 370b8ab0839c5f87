"""Products of matrices and vectors."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.reductions import without_scalars
from paddleops.converter.fluid.spelling import spell

_FUSIONS = [f"fused_{how}_{slot}" for how in ("reshape", "transpose") for slot in ("X", "Y", "Out")]
_NOT_FUSED: dict[str, object] = {name: [] for name in _FUSIONS}


def _dot(draft: Draft) -> None:
    draft.kwargs["keepdim"] = draft.release < (2, 5)


spell("mul", only={"scale_x": 1, "scale_y": [1], "scale_out": 1})
spell(
    "matmul",
    rename={"transpose_X": "transpose_x", "transpose_Y": "transpose_y"},
    defaults={"transpose_vectors": True},
    only={**_NOT_FUSED, "head_number": 1},
    rewrite=without_scalars,
)
spell(
    "matmul_v2",
    "matmul",
    rename={"trans_x": "transpose_x", "trans_y": "transpose_y"},
    only=_NOT_FUSED,
    rewrite=without_scalars,
)
spell("addmm", rename={"Alpha": "alpha", "Beta": "beta"})
spell("bilinear_tensor_product", "bilinear")
spell("bmm kron mv")
spell("cross", rename={"dim": "axis"})
spell("dot", rewrite=_dot)
spell("multi_dot", rewrite=without_scalars)
spell(
    "einsum",
    training_outputs="InnerCache XShape",
    rename={"Operands": "x"},
    rewrite=without_scalars,
)
