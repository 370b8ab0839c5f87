"""The largest and smallest elements, and sorting."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _arg_extreme(draft: Draft) -> None:
    if draft.earlier.get("keeps_flat_axis") and draft.kwargs.get("flatten"):
        draft.kwargs["keepdims"] = False  # it kept the one axis of the flattened tensor
        draft.after("at_least_1d")


spell("arg_max", "argmax", rewrite=_arg_extreme)
spell("arg_min", "argmin", rewrite=_arg_extreme)
spell("top_k top_k_v2", "topk", outputs="Out Indices")
spell("argsort", outputs="Out Indices")
spell("kthvalue mode", outputs="Out Indices")
spell("searchsorted")
spell("median", outputs="out medians")
