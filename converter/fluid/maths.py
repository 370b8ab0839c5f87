"""Mathematical functions of one element."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _exp(draft: Draft) -> None:
    if draft.earlier.get("keeps_dtype"):
        x = draft.kwargs.get("x")
        draft.kwargs = {"x": draft.before("exp", **draft.kwargs), "like": x}
        draft.type = "cast_like"


spell("sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh")
spell("exp", rewrite=_exp)
spell("expm1 log log2 log10 log1p sigmoid logit sqrt rsqrt square reciprocal")
spell("erf erfinv lgamma digamma")
spell("abs sign floor ceil trunc round")
