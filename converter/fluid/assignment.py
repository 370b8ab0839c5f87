"""Assignment to a slice."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell

_TYPED_VALUES = [f"{kind}_values" for kind in ("bool", "fp16", "fp32", "fp64", "int32", "int64")]


def _set_value(draft: Draft) -> None:
    """Up to Paddle 2.4 each dtype has an attribute of its own, and the others are empty."""
    for name in _TYPED_VALUES:
        if values := draft.kwargs.pop(name, None):
            draft.kwargs["values"] = values
    draft.kwargs["steps"] = draft.kwargs.get("steps") or [1] * len(draft.kwargs.get("axes", ()))
    if "value" in draft.kwargs:
        draft.type = "set_value_with_tensor"
        draft.kwargs["values"] = draft.kwargs.pop("value")
        draft.kwargs.pop("shape", None)


spell("set_value", rename={"Input": "x"}, inert="dtype", rewrite=_set_value)
