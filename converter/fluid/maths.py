"""Mathematical functions of one element."""

from paddleops.converter.fluid.spelling import spell

spell("sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh")
spell("exp expm1 log log2 log10 log1p sigmoid logit sqrt rsqrt square reciprocal")
spell("erf erfinv lgamma digamma")
spell("abs sign floor ceil trunc round")
