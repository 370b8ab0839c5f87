"""The largest and smallest elements, and sorting."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.reductions import without_scalars
from paddleops.converter.fluid.spelling import spell


def _arg_extreme(draft: Draft) -> None:
    if draft.release < (2, 5) and draft.kwargs.get("flatten"):
        draft.kwargs["keepdims"] = False  # it kept the one axis of the flattened tensor
        without_scalars(draft)


spell("arg_max", "argmax", rewrite=_arg_extreme)
spell("arg_min", "argmin", rewrite=_arg_extreme)
spell("top_k top_k_v2", "topk", outputs="Out Indices")
spell("argsort", outputs="Out Indices")
spell("kthvalue mode", outputs="Out Indices", rewrite=without_scalars)
spell("searchsorted")
