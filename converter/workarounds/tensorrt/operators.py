"""The operators that TensorRT documents, with their dtypes and limits."""

import numpy as np

from paddleops.converter.graph.pattern import pat, source_of, var
from paddleops.converter.graph.value import Node, Value

LAST_OPSET = 20
LARGEST_RANK = 8
LARGEST_K = 3839
MOST_NMS_BOXES = 5000

_FLOATS = "float32 float16 bfloat16"
_NUMBERS = f"{_FLOATS} int32 int64"
# NonZero is left out: the parser lists it, but users report that older releases reject it.
_OPS_BY_DTYPES = {
    "bool": "And Not Or Xor",
    "int8": "DequantizeLinear",
    "float32 float16": """GlobalLpPool GridSample HardSwish InstanceNormalization LpNormalization
        LpPool Mish NonMaxSuppression RoiAlign""",
    "float32 int32 int64": "Range",
    _FLOATS: """Acos Acosh Asin Asinh Atan Atanh AveragePool BatchNormalization Ceil Celu Clip Conv
        ConvTranspose Cos Cosh CumSum Einsum Elu Erf Exp Floor Gelu Gemm GlobalAveragePool
        GlobalMaxPool GRU HardSigmoid IsInf LayerNormalization LeakyRelu Log LogSoftmax LRN LSTM
        MatMul MaxPool Pow PRelu QuantizeLinear RandomNormal RandomNormalLike RandomUniform
        RandomUniformLike Reciprocal Relu Resize RNN Round Scan Selu Sigmoid Sin Sinh Softmax
        Softplus Softsign Sqrt Tan Tanh ThresholdedRelu""",
    _NUMBERS: """Abs Add ArgMax ArgMin DepthToSpace Div Equal Greater GreaterOrEqual IsNaN Less
        LessOrEqual Max Mean Min Mod Mul Neg Pad ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp
        ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare ScatterElements
        ScatterND Shrink Sign SpaceToDepth Sub Sum TopK""",
    f"{_NUMBERS} bool": """Concat ConstantOfShape Expand Flatten Gather GatherElements GatherND
        Identity If Loop OneHot Reshape ReverseSequence Shape Size Slice Split Squeeze Tile
        Transpose Trilu Unsqueeze Where""",
    f"{_NUMBERS} bool uint8": "Cast",
}
DTYPES = {
    op_type: frozenset(dtypes.split())
    for dtypes, ops in _OPS_BY_DTYPES.items()
    for op_type in ops.split()
}
ANYWHERE = DTYPES["Identity"]

# The position of the operand that names axes, which must be a constant.
AXES = {"CumSum": 1, "Pad": 3, "Slice": 3, "Squeeze": 1, "Unsqueeze": 1}
AXES |= {op_type: 1 for op_type in DTYPES if op_type.startswith("Reduce")}
# The operands that set the sizes of the result.
SIZES = {
    "ConstantOfShape": slice(0, 1),
    "Range": slice(0, 3),
    **dict.fromkeys(["Expand", "OneHot", "Pad", "Reshape", "Split", "Tile", "TopK"], slice(1, 2)),
    **dict.fromkeys(["Resize", "Slice"], slice(1, 5)),
}

_LESSER = pat.Where(pat.Less(var.a, var.b), var.a, var.b)


def largest_k(node: Node) -> float:
    """The most elements that a TopK can be asked for. Infinity if nothing bounds that."""
    x, k = node.operands
    length = x.dims[node.attributes.get("axis", -1)] if x.dims else None
    return min(_upper_bound(k), length if isinstance(length, int) else np.inf)


def _upper_bound(count: Value) -> float:
    count = source_of(count, ("Cast", "Reshape", "Squeeze", "Unsqueeze"))
    if count.constant is not None:
        return int(count.constant.max())
    if found := _LESSER.match(count.node):
        return min(_upper_bound(found["a"]), _upper_bound(found["b"]))
    return min(map(_upper_bound, count.node.operands)) if count.node.op_type == "Min" else np.inf
