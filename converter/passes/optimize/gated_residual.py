"""`x + x * gate` is `x * (gate + 1)`, which saves a pass over x where the gate is smaller."""

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.graph.pattern import ANY, one_of, var
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Value

# A gate is never near -1, so the sum cannot cancel.
_GATE = var.gate(one_of(("HardSigmoid", "Sigmoid"), ANY))


def _is_smaller(x: Value, gate: Value) -> bool:
    if x.dtype != FLOAT32 or x.dims is None or gate.dims is None:
        return False
    pairs = zip(reversed(gate.shape), reversed(x.shape), strict=False)
    return any(size == 1 != other for size, other in pairs)


@rewrites(var.x + var.gated(var.x * _GATE), when=_is_smaller)
def gated_residual(step: Step, x: Value, gate: Value, gated: Value) -> Value | None:
    return None if step.readers[gated] > 1 else x * (gate + 1)
