"""Assignment to a slice."""

from paddleops.converter.errors import require
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell

_TYPED_VALUES = [f"{kind}_values" for kind in ("bool", "fp16", "fp32", "fp64", "int32", "int64")]


def _open_negative_ends(draft: Draft) -> None:
    """Going backwards, Paddle 2.2 and 2.3.0 took every negative end for -1: before element 0."""
    ends, steps = list(draft.kwargs.get("ends", ())), draft.kwargs["steps"]
    for position, step in enumerate(steps[: len(ends)]):
        if isinstance(step, int) and step > 0:
            continue
        is_known = isinstance(step, int) and isinstance(ends[position], int)
        require(is_known, "in its release, a backward step and its end must be constants")
        ends[position] = max(ends[position], -1)
    draft.kwargs["ends"] = ends


def _set_value(draft: Draft) -> None:
    """Up to Paddle 2.4 each dtype has an attribute of its own, and the others are empty."""
    for name in _TYPED_VALUES:
        if values := draft.kwargs.pop(name, None):
            draft.kwargs["values"] = values
    draft.kwargs["steps"] = draft.kwargs.get("steps") or [1] * len(draft.kwargs.get("axes", ()))
    if draft.earlier.get("negative_ends_are_open"):
        _open_negative_ends(draft)
    if "value" in draft.kwargs:
        draft.type = "set_value_with_tensor"
        draft.kwargs["values"] = draft.kwargs.pop("value")
        draft.kwargs.pop("shape", None)


spell("set_value", rename={"Input": "x"}, inert="dtype", rewrite=_set_value)
