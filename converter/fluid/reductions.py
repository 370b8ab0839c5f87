"""Sums, means, products, extremes and truth over axes."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def over_axes(draft: Draft) -> None:
    if draft.kwargs.pop("reduce_all", False):
        draft.kwargs["axis"] = []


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
