"""Sums, means, products, extremes and truth over axes."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def without_scalars(draft: Draft) -> None:
    """Up to release 2.4, a result that has no axis left has the shape [1]."""
    if draft.release < (2, 5):
        for position in range(len(draft.results) - 1):
            draft.after("at_least_1d", position)


def over_axes(draft: Draft) -> None:
    if draft.kwargs.pop("reduce_all", False):
        draft.kwargs["axis"] = []
    without_scalars(draft)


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
spell("mean", "mean_all", rewrite=without_scalars)
spell("logsumexp", rename=_REDUCTION, defaults={"axis": [0]}, rewrite=over_axes)
