"""Comparisons, logical ops, and questions about a tensor's values."""

from paddleops.converter.errors import Error
from paddleops.converter.fluid.arithmetic import align_operands
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _tolerances(draft: Draft) -> None:
    """Paddle 2 saves them as text, to keep their digits."""
    for name in ("rtol", "atol"):
        if isinstance(text := draft.kwargs.get(name), str):
            try:
                draft.kwargs[name] = float(text)
            except ValueError as error:
                raise Error(f"{name} must be a number, not {text!r}") from error


def _of_whole_tensor(draft: Draft) -> None:
    draft.after("all" if draft.type == "isfinite" else "any")
    draft.after("at_least_1d")


spell("equal not_equal less_than less_equal greater_than greater_equal", rewrite=align_operands)
spell("logical_and logical_or logical_xor logical_not")
spell("equal_all is_empty")
spell("isclose allclose", rename={"Input": "x", "Other": "y"}, rewrite=_tolerances)
for _type in ("isnan", "isinf", "isfinite"):
    spell(_type, rewrite=_of_whole_tensor)
    spell(f"{_type}_v2", _type)
