"""ONNX Runtime fuses some runs of nodes without checking all that the fusion assumes.

Where it would be wrong, the same result is written in a form that it does not match.
"""

from paddleops.converter.base.dtypes import FLOAT64
from paddleops.converter.graph.builder import FIRST_WITH_ALLOWZERO, current
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.inference import infer, schema_of
from paddleops.converter.graph.op_sets import RESHAPES
from paddleops.converter.graph.pattern import ANY, is_number, one_of, pat, source_of, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.shapes import reshape, squeeze, unsqueeze

_ROOT_OF_MEAN = pat.Sqrt(var.mean(pat.ReduceMean(pat.Pow(var.base, var.exponent), ...)) + ANY)


@rewrites(pat.Div(var.x, var.y), when=lambda x: is_number(x, 1) and x.dtype.kind != "u")
def hide_reciprocal(x: Value, y: Value) -> Value:
    """`1 / y * z` becomes `z / y`, even for integers, and without the axes of the 1."""
    return -(-x / y)


@rewrites(var.root(_ROOT_OF_MEAN) / var.y)
def hide_root_as_dividend(root: Value, y: Value) -> Value:
    """The fusion into a LayerNormalization does not check which operand the root is."""
    return op.Abs(root) / y


def _is_no_layer_norm(root: Value, mean: Value, base: Value, exponent: Value) -> bool:
    if base.dims is None or root.dims is None or root.rank != base.rank:
        return True
    while base.node.op_type == "Cast":
        if _is_unfusible_cast(base):
            return True
        base = base.node.operands[0]
    means = [mean]
    if base.node.op_type == "Sub":
        x, centre = base.node.operands
        if centre.node.op_type == "ReduceMean" and centre.node.inputs[0] == x:
            means.append(centre)
            if _is_unfusible_cast(x):
                return True
        elif "ReduceMean" in (x.node.op_type, centre.node.op_type):
            return True
    return not is_number(exponent, 2) or not all(
        m.node.attributes.get("keepdims", 1) for m in means
    )


def _is_unfusible_cast(x: Value) -> bool:
    """The fusion swallows any Cast, though its kernels mix only float16 and float32."""
    dtypes = {each.dtype.name for each in (x, *x.node.operands)}
    return x.node.op_type == "Cast" and dtypes != {"float16", "float32"}


@rewrites(var.x / var.root(_ROOT_OF_MEAN), when=_is_no_layer_norm)
def hide_false_layer_norm(x: Value, root: Value) -> Value:
    """Nodes of the right types become a LayerNormalization, whatever their operands."""
    return x / op.Abs(root)


def _is_computed_reshape(x: Value) -> bool:
    if x.node.op_type != "Reshape" or x.node.operands[1].weight:
        return False
    return not x.node.attributes.get("allowzero") or current().opset < FIRST_WITH_ALLOWZERO


@rewrites(one_of(RESHAPES, var.x.where(_is_computed_reshape), ...))
def separate_computed_reshape(node: Node, x: Value) -> Value | None:
    """A Reshape is fused with the next if that has a fixed shape, and its own target dropped.

    Where the target is computed, 1.23 then fails to load, and 1.32 loses any check that led to it.
    """
    (result,) = infer(schema_of(node.op_type, node.opset), node.inputs, node.attributes, 1)
    sizes = [dim for dim in result.dims or () if isinstance(dim, int)]
    return reshape(_barrier(x), sizes) if sizes == result.dims else None


def _is_vector(x: Value) -> bool:
    return x.dims is not None and x.rank == 1


@rewrites(var.x @ var.y, when=lambda x, y: _is_vector(x) or _is_vector(y))
def multiply_vectors_as_matrices(x: Value, y: Value) -> Value:
    """A vector is misread once a Transpose of the other operand is fused into the MatMul."""
    return squeeze(x @ unsqueeze(y, 1), -1) if _is_vector(y) else squeeze(unsqueeze(x, 0) @ y, -2)


def _is_transposed(x: Value) -> bool:
    """ONNX Runtime moves a Transpose past a Cast, and past steps that only move axes of 1."""
    is_ranked_float64 = x.dtype == FLOAT64 and x.dims is not None
    return is_ranked_float64 and source_of(x, ("Cast", *RESHAPES)).node.op_type == "Transpose"


@rewrites(var.x @ var.y, when=lambda x, y: _is_transposed(x) or _is_transposed(y))
def separate_float64_transpose(x: Value, y: Value) -> Value:
    """1.23 makes a FusedMatMul of the two, for which it has no float64 kernel."""
    return op.MatMul(*(reshape(_barrier(z), z.shape) if _is_transposed(z) else z for z in (x, y)))


def _barrier(x: Value) -> Value:
    """A step that no fusion crosses, and that copies nothing."""
    return op.Flatten(x, axis=0)
