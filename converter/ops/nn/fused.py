"""What the fused ops need beyond the plain ones."""

from paddleops.converter.ops import lowers
from paddleops.converter.toolkit import Value, arange


@lowers("rows_as_sequences", internal=True)
def rows_as_sequences(x: Value) -> Value:
    return x.with_lod([arange(x.shape[0] + 1)])
