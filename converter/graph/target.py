"""What a file is written for: the runtimes' abilities, and the steps that suit a graph to them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from paddleops.converter.graph.rule import Rules
    from paddleops.converter.graph.traced import Traced
    from paddleops.converter.graph.value import Node

Pass: TypeAlias = "Rules | Callable[[Traced], Traced]"

# Lowerings are written for this opset, and the last pass changes the graph to the target's.
OPSET = 18


@dataclass(frozen=True)
class Target:
    name: str  # for messages and metadata. Code asks for a capability, never for the name.
    workarounds: Rules  # `emit` applies them to each new node
    opset: int = OPSET
    # Operator sets besides ONNX's own that `emit` may use, with their versions.
    domains: Mapping[str, int] = field(default_factory=dict)
    # It runs model-local functions and Python custom ops.
    custom_nodes: bool = True
    # An If or a Loop costs little, so a lowering may use one just to be faster.
    cheap_control_flow: bool = True
    # An operand that sets an axis, or TopK's count, may be computed as the model runs.
    computed_parameters: bool = True
    # It can run the arithmetic that checks indices. Otherwise the look-up itself must fail.
    index_checks: bool = True
    # A check on a tensor's elements can stop the run. Otherwise only sizes are checked.
    data_checks: bool = True
    # The tensors in a Loop or an If may have other sizes at each step, or on each side.
    varying_sizes: bool = True
    # The most boxes of a batch item that NonMaxSuppression looks at, if it ignores the rest.
    most_nms_boxes: int | None = None
    # TopK keeps equal elements in order, as ONNX demands.
    stable_top_k: bool = True
    # MaxPool's index is that of the first maximum, by rows.
    pool_indices: bool = True
    # Its recurrent nodes take peepholes, any activation, and a GRU's reset gate before the weights.
    all_rnn_variants: bool = True
    # It needs each DequantizeLinear right before its layer, whatever ONNX Runtime makes of that.
    plain_qdq: bool = False
    # It computes in float64, so a lowering may use that just to round as Paddle does.
    float64: bool = True
    # Its recurrent nodes heed the lengths of the sequences.
    rnn_lengths: bool = True
    # Its LSTM heeds peepholes, if it takes them at all.
    lstm_peepholes: bool = True
    # It has ONNX's sequences. Otherwise a pass must pack them into tensors.
    sequences: bool = True
    # It folds constants within a subgraph, and packs those for its CPU's matrix products.
    packs_folded_weights: bool = False
    # It keeps all the bits of an int64, so a lowering may use large ones just to be exact.
    int64: bool = True
    # It takes quantised tensors as uint8.
    uint8: bool = True
    # It has fast kernels for QLinearConv and MatMulInteger.
    integer_kernels: bool = False
    # Several ops may be lowered as one, though the tensors between them are then lost.
    optimize: bool = True
    # It has kernels for the layers of later opsets, such as Attention.
    fused_layers: bool = True
    # It computes on a GPU, where more steps over a map can cost more than the arithmetic they save.
    on_gpu: bool = False
    # A ConvTranspose with a group for each result channel costs no more than its arithmetic.
    fast_grouped_conv_transpose: bool = False
    # It makes an integer kernel of a layer that reads DequantizeLinears of int8.
    fuses_qdq: bool = False
    # The most elements that constant folding may make of smaller operands.
    largest_fold: int = 1 << 14
    # Why the runtime cannot take a node of the finished graph, and what the user can do about it.
    obstacle: Callable[[Node], str | None] | None = None
    passes: Mapping[str, Pass] = field(default_factory=dict)
    # Passes that must also see the nodes that the common ones add. Only the opset changes later.
    last_passes: Mapping[str, Pass] = field(default_factory=dict)
