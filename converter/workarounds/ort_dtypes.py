"""Ways round the dtypes for which ONNX Runtime's CPU provider has no kernel.

Small integers and halves are widened, which loses nothing. Float64 is decomposed, or refused:
computing it in float32 would be a wrong answer.
"""

from collections.abc import Callable, Sequence

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, INT32, INT64, is_float
from paddleops.converter.base.errors import Error
from paddleops.converter.graph.emit import emit, emit_again
from paddleops.converter.graph.inference import input_types, schema_of
from paddleops.converter.graph.pattern import one_of, pat, var
from paddleops.converter.graph.rule import Rule, rewrites
from paddleops.converter.graph.value import Dim, Node, Value
from paddleops.converter.toolkit.shapes import cast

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
    op_type: set(map(np.dtype, dtypes.split()))
    for dtypes, ops in _OPS_BY_DTYPES.items()
    for op_type in ops.split()
}


def in_float64(op_type: str) -> Callable[[Callable[..., Value]], Rule]:
    """Make a rule of a function of the op's inputs, with its attributes as keywords."""
    pattern = one_of([op_type], var.x.where(lambda x: x.dtype == FLOAT64), ...)
    return lambda function: Rule(
        f"{op_type}_in_float64", pattern, lambda node: function(*node.inputs, **node.attributes)
    )


@rewrites(
    one_of(KERNEL_DTYPES, ...),
    when=lambda node: node.data_dtype not in KERNEL_DTYPES[node.op_type],
)
def widen_dtype(node: Node) -> Sequence[Value]:
    op_type, dtype = node.op_type, node.data_dtype
    wide = FLOAT32 if is_float(dtype) else INT64 if op_type == "Unique" else INT32
    if dtype == FLOAT64 or wide not in KERNEL_DTYPES[op_type]:
        raise Error(f"ONNX Runtime cannot compute {op_type} in {dtype}")
    schema = schema_of(op_type, node.opset)
    types = input_types(schema, len(node.inputs))
    data = types[op_type == "Where"]
    widened = [
        cast(x, wide)
        if x is not None and (kind == data or (is_float(dtype) and x.dtype == dtype))
        else x
        for x, kind in zip(node.inputs, types, strict=True)
    ]
    shapes = [None] * node.output_count
    results = emit(op_type, widened, node.attributes, shapes=shapes, opset=node.opset)
    return [
        cast(result, dtype) if formal.type_str == data else result
        for result, formal in zip(results, schema.outputs, strict=False)
    ]


@rewrites(
    one_of(["ScatterElements", "ScatterND"], var.x, var.indices, var.updates),
    when=lambda x: is_float(x.dtype) and x.dtype.itemsize < 4,
)
def widen_scattered_halves(node: Node, x: Value, indices: Value, updates: Value) -> Value | None:
    """A scatter moves halves, but fails at run time if it has to combine them."""
    if node.attributes.get("reduction", "none") == "none":
        return None
    return cast(emit_again(node, [cast(x, FLOAT32), indices, cast(updates, FLOAT32)]), x.dtype)


def _is_power_of_2(size: Dim) -> bool:
    return isinstance(size, int) and size.bit_count() == 1


@rewrites(
    pat.DFT(var.x, axis=var.axis),
    when=lambda x, axis: x.dtype == FLOAT32 and not _is_power_of_2(x.shape[axis]),
)
def widen_dft(node: Node, x: Value) -> Value:
    """Unless the length is a power of 2, the float32 kernel keeps only three digits."""
    return cast(emit_again(node, [cast(x, FLOAT64)]), FLOAT32)
