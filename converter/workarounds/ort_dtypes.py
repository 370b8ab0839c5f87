"""Ways round the dtypes for which ONNX Runtime's CPU provider has no kernel.

Small integers and halves are widened, which loses nothing. Float64 is decomposed, or refused:
computing it in float32 would be a wrong answer.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, INT32, is_float
from paddleops.converter.base.errors import Error
from paddleops.converter.graph.emit import emit, stands_in_for
from paddleops.converter.graph.inference import schema_of
from paddleops.converter.graph.target import OPSET
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit import (
    elementary,  # noqa: F401
    gauss_jordan,  # noqa: F401
    special_functions,  # noqa: F401
)
from paddleops.converter.toolkit.shapes import cast
from paddleops.converter.workarounds import (
    opencv,  # noqa: F401
    ort_empty_tensors,  # noqa: F401
    ort_float64,  # noqa: F401
    ort_float64_conv_transpose,  # noqa: F401
    ort_float64_roi_align,  # noqa: F401
    ort_fusions,  # noqa: F401
)

# The ops that take each set of dtypes, in all the releases that we support.
_OPS_BY_DTYPES = {
    "float32": """Acos Acosh Asin Asinh Atan Atanh AveragePool Celu Col2Im Conv ConvTranspose Cos
        Cosh Det Elu Erf GlobalAveragePool GlobalLpPool GlobalMaxPool GridSample GRU HardSigmoid
        HardSwish InstanceNormalization LeakyRelu LpPool LRN LSTM MaxRoiPool MaxUnpool Mean Mish
        Multinomial PRelu Resize RNN Selu Sinh Softplus Softsign Tan ThresholdedRelu""",
    "float32 float64": """BatchNormalization Ceil DFT Exp Floor Gemm IsInf IsNaN
        LayerNormalization Log LogSoftmax MaxPool Reciprocal Relu RoiAlign Round Sigmoid Sin Softmax
        Sqrt Sum Tanh DepthToSpace SpaceToDepth""",
    "int32 int64 float32 float64": """Add ArgMax ArgMin Clip CumSum Div Einsum Greater
        GreaterOrEqual Less LessOrEqual MatMul Max Min Mul Neg Pow ReduceL1 ReduceL2 ReduceLogSumExp
        ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Sub TopK Where""",
    "bool int32 int64 float32 float64": "Equal Pad Tile Trilu",
    "bool int32 int64 float32": "NonZero",
    "int64 float32 float64": "Unique",
}
KERNEL_DTYPES = {
    op_type: dtypes.split() for dtypes, ops in _OPS_BY_DTYPES.items() for op_type in ops.split()
}


@stands_in_for(*KERNEL_DTYPES)
def _widened(
    op_type: str, inputs: list[Any], attributes: dict[str, Any], count: int
) -> Sequence[Value] | None:
    dtype = inputs[op_type == "Where"].dtype
    if dtype.name in KERNEL_DTYPES[op_type]:
        return None
    wide = FLOAT32 if is_float(dtype) else np.dtype("int64") if op_type == "Unique" else INT32
    if dtype == FLOAT64 or wide.name not in KERNEL_DTYPES[op_type]:
        raise Error(f"ONNX Runtime cannot compute {op_type} in {dtype}")
    schema = schema_of(op_type, OPSET)
    data = schema.inputs[op_type == "Where"].type_str
    types = [schema.inputs[min(i, len(schema.inputs) - 1)].type_str for i in range(len(inputs))]
    widened = [
        cast(x, wide)
        if x is not None and (kind == data or (is_float(dtype) and x.dtype == dtype))
        else x
        for x, kind in zip(inputs, types, strict=True)
    ]
    results = emit(op_type, widened, attributes, shapes=[None] * count)
    return [
        cast(result, dtype) if formal.type_str == data else result
        for result, formal in zip(results, schema.outputs, strict=False)
    ]
