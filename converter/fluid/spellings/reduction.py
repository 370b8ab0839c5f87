"""Reductions, cumulative ops and sorting."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def over_axes(draft: Draft) -> None:
    if draft.kwargs.pop("reduce_all", False):
        draft.kwargs["axis"] = []


spell("cumsum cumprod logcumsumexp")
spell("cummax cummin", outputs="out indices")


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
spell("graph_send_ue_recv", "send_ue_recv", training_outputs="Dst_count")
spell("graph_send_uv", "send_uv", outputs="out")
spell(
    "graph_reindex",
    "reindex_graph",
    outputs="Reindex_Src Reindex_Dst Out_Nodes",
    rename={"HashTable_Value": "hashtable_value", "HashTable_Index": "hashtable_index"},
)


def _p_norm(draft: Draft) -> None:
    if draft.earlier.get("keeps_flat_axis") and draft.kwargs.get("asvector"):
        draft.after("at_least_1d")


spell("p_norm", rewrite=_p_norm)
spell("dist")
spell("norm", outputs="Out Norm")
spell("renorm clip_by_norm l1_norm squared_l2_norm")
spell("cos_sim", outputs="Out XNorm YNorm")
spell(
    "frobenius_norm",
    rename={"dim": "axis"},
    defaults={"axis": [0]},
    inert="in_dtype",
    only={"out_dtype": -1},
    rewrite=over_axes,
)


def _arg_extreme(draft: Draft) -> None:
    if draft.earlier.get("keeps_flat_axis") and draft.kwargs.get("flatten"):
        draft.kwargs["keepdims"] = False  # it kept the one axis of the flattened tensor
        draft.after("at_least_1d")


def _nanmedian(draft: Draft) -> None:
    if draft.earlier.get("keeps_flat_axis"):
        draft.after("at_least_1d")


spell("arg_max", "argmax", rewrite=_arg_extreme)
spell("arg_min", "argmin", rewrite=_arg_extreme)
spell("top_k top_k_v2", "topk", outputs="Out Indices")
spell("argsort", outputs="Out Indices")
spell("kthvalue mode", outputs="Out Indices")
spell("searchsorted")
spell("median", outputs="out medians")
spell("nanmedian", outputs="Out MedianIndex", rewrite=_nanmedian)


_REDUCTION = {"dim": "axis", "keep_dim": "keepdim"}

for name in ("all", "amax", "amin", "any", "max", "mean", "min", "prod"):
    spell(
        f"reduce_{name}",
        name,
        rename=_REDUCTION,
        defaults={"axis": [0]},
        inert="in_dtype",
        only={"out_dtype": -1},
        rewrite=over_axes,
    )
spell(
    "reduce_sum",
    "sum",
    rename={**_REDUCTION, "out_dtype": "dtype"},
    defaults={"axis": [0]},
    inert="in_dtype",
    rewrite=over_axes,
)
spell("mean", "mean_all")
spell("logsumexp", rename=_REDUCTION, defaults={"axis": [0]}, rewrite=over_axes)

spell("var std variance nansum reduce_as", outputs="out")
spell("max_with_index min_with_index", outputs="values indices")
