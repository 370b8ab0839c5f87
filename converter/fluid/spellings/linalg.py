"""Linear algebra and Fourier transforms."""

from paddleops.converter.fluid.spelling import spell

spell("trace", rename={"Input": "x", "dim1": "axis1", "dim2": "axis2"})
spell("determinant", "det", rename={"Input": "x"})
spell("inverse", outputs="Output", rename={"Input": "x"})
spell("matrix_power")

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

spell("fft_c2c fft_c2r fft_r2c frame overlap_add")
