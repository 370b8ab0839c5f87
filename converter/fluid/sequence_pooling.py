"""Pooling and softmax over each sequence."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _pool(draft: Draft) -> None:
    """Paddle skips the rows that follow the last sequence. Its early `concat` left such rows."""
    if draft.earlier.get("may_have_spare_rows"):
        draft.kwargs["x"] = draft.before("rows_in_sequences", x=draft.kwargs.get("x"))


spell("sequence_avg_pool sequence_softmax")
spell("sequence_pool", training_outputs="MaxIndex", rewrite=_pool)
# A backward op is handed all of the forward op's tensors, whether it needs them or not.
spell("sequence_avg_pool_grad", outputs="X@GRAD", inert="Out")
spell("sequence_pool_grad", outputs="X@GRAD", inert="Out MaxIndex pad_value")
spell("sequence_softmax_grad", outputs="X@GRAD")
