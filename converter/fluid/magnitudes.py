"""Norms of vectors, and what is scaled or compared by them."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.reductions import over_axes
from paddleops.converter.fluid.spelling import spell


def _p_norm(draft: Draft) -> None:
    if draft.earlier.get("keeps_flat_axis") and draft.kwargs.get("asvector"):
        draft.after("at_least_1d")


spell("p_norm", rewrite=_p_norm)
spell("dist")
spell("norm", outputs="Out Norm")
spell("renorm")
spell("cos_sim", outputs="Out XNorm YNorm")
spell(
    "frobenius_norm",
    rename={"dim": "axis"},
    defaults={"axis": [0]},
    inert="in_dtype",
    only={"out_dtype": -1},
    rewrite=over_axes,
)
