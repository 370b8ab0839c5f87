"""Equal elements gathered into groups: distinct values, counts, and pooling by group."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _without_first_places(draft: Draft) -> None:
    draft.results.insert(1, ())


spell("unique", outputs="Out Indices Index Counts", defaults={"is_sorted": False})
spell(
    "unique_with_counts",
    "unique",
    outputs="Out Index Count",
    defaults={"is_sorted": False},
    rewrite=_without_first_places,
)
spell("unique_consecutive", outputs="Out Index Counts")
spell("bincount")
spell("histogram", rename={"X": "input"})
spell("segment_pool", training_outputs="SummedIds")
spell(
    "graph_send_recv",
    "send_u_recv",
    training_outputs="Dst_count",
    rename={"pool_type": "reduce_op"},
)
