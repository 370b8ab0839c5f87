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


def _typed_values(draft: Draft) -> None:
    """There is a list for each dtype, and all but one are empty."""
    lists = [draft.kwargs.pop(name) for name in list(draft.kwargs) if name.endswith("_values")]
    draft.kwargs.setdefault("values", next(filter(None, lists), []))


def _no_elements(draft: Draft) -> None:
    """For `x[mask]` with nothing chosen, Paddle saved x's declared shape with a first size of 0."""
    shape = draft.kwargs.get("shape")
    if isinstance(shape, list) and 0 in shape:
        draft.kwargs["shape"] = [0 if size == -1 else size for size in shape]


spell("fill_constant", "full", rewrite=_exact_value)
spell("fill_constant_batch_size_like", "full_batch_size_like", rewrite=_exact_value)
spell("fill_any_like fill_zeros_like", "full_like")
spell("assign_value", rewrite=_typed_values)
spell("range", "arange")
spell("linspace", rename={"Num": "number"})
spell("empty", rewrite=_no_elements)
spell("logspace eye")
spell("tril_indices triu_indices", outputs="out")
spell("full_int_array", outputs="out")
