"""Equal elements gathered into groups: distinct values, counts, and pooling by group."""

from paddleops.converter.fluid.spelling import spell

spell("unique", outputs="Out Indices Index Counts", defaults={"is_sorted": False})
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
