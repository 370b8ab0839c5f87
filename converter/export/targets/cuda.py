"""ONNX Runtime's CUDA provider, with every recurrent layer, product and convolution on the GPU."""

from paddleops.converter import workarounds
from paddleops.converter.base.dtypes import is_float
from paddleops.converter.graph.rule import Rules
from paddleops.converter.graph.target import Target
from paddleops.converter.graph.value import Node
from paddleops.converter.workarounds.cuda import fallbacks

_PRODUCTS = ("Einsum", "Gemm", "MatMul")


def _obstacle(node: Node) -> str | None:
    if node.op_type in _PRODUCTS and not is_float(dtype := node.operands[0].dtype):
        return (
            f"CUDA has no {node.op_type} of {dtype}. Multiply floats in the model, or leave out "
            "--target, and that node runs on the CPU."
        )
    return None


TARGET = Target(
    "cuda",
    Rules([*workarounds.CPU_AND_CUDA, *Rules.of(fallbacks)]),
    on_gpu=True,
    stable_top_k=False,
    pool_indices=False,
    all_rnn_variants=False,
    obstacle=_obstacle,
)
