"""Tensors made from a shape and a few numbers."""

from paddleops.converter.errors import Error
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _exact_value(draft: Draft) -> None:
    """`value` is only a float32, so `str_value` overrides it. A tensor overrides both."""
    text = str(draft.kwargs.pop("str_value", ""))
    if text and not isinstance(draft.kwargs.get("value"), list):
        try:
            draft.kwargs["value"] = int(text) if text.lstrip("-").isdigit() else float(text)
        except ValueError as error:
            raise Error(f"str_value must be a number, not {text!r}") from error


spell("fill_constant", "full", rewrite=_exact_value)
