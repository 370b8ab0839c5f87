"""Ops on each element."""

import math
from collections.abc import Callable

from paddleops.converter.base.errors import Error, require
from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _limit(name: str, low: float = -math.inf, high: float = math.inf) -> Callable[[Draft], None]:
    """Earlier releases used a formula that agrees with today's only in a range of the attribute."""

    def check(draft: Draft) -> None:
        value = draft.kwargs.get(name)
        until = draft.earlier.get("old_formula_until")
        if until and isinstance(value, int | float):
            require(
                low <= value <= high,
                f"{draft.origin.spell(name, False)} = {value} is supported only in models from "
                f"Paddle {until} onwards, where its meaning changed",
            )

    return check


spell("relu relu6 prelu thresholded_relu selu celu gelu silu swish")
spell("softplus soft_relu logsigmoid softsign stanh tanh_shrink log_softmax")
spell("brelu", "hardtanh")
spell("hard_shrink", "hardshrink")
spell("hard_sigmoid", "hardsigmoid")
spell("hard_swish", "hardswish")
spell("softshrink", rename={"lambda": "threshold"})
spell("rrelu", training_outputs="Noise")
spell("elu", rewrite=_limit("alpha", low=0))
spell("mish", rename={"threshold": "lambda_"}, rewrite=_limit("lambda_", low=6))
spell("leaky_relu", rename={"alpha": "negative_slope"}, rewrite=_limit("negative_slope", high=1))
spell("softmax", inert="data_format")
spell(
    "dropout",
    training_outputs="Mask",
    rename={"dropout_prob": "p", "dropout_implementation": "mode"},
    inert="Seed",
)
spell(
    "dropout_nd",
    "dropout",
    training_outputs="Mask",
    rename={"dropout_prob": "p", "dropout_implementation": "mode"},
    inert="Seed axis",
)
spell("swiglu", outputs="out")


def align_operands(draft: Draft) -> None:
    """The operand of lower rank broadcasts from `axis` onwards. At -1 that is NumPy's rule."""
    axis = draft.kwargs.pop("axis", -1)
    x, y = draft.kwargs.get("x"), draft.kwargs.get("y")
    if axis != -1 and x and y:
        draft.kwargs["x"] = draft.before("align_axis", x=x, other=y, axis=axis)
        draft.kwargs["y"] = draft.before("align_axis", x=y, other=x, axis=axis)


_ELEMENTWISE = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "pow": "elementwise_pow",
    "max": "maximum",
    "min": "minimum",
    "fmax": "fmax",
    "fmin": "fmin",
    "mod": "remainder",
    "floordiv": "floor_divide",
    "heaviside": "heaviside",
}
for _suffix, _canonical in _ELEMENTWISE.items():
    spell(
        f"elementwise_{_suffix}",
        _canonical,
        inert="x_data_format y_data_format",
        rewrite=align_operands,
    )
spell("scale lerp clip where")
spell("pow", rename={"factor": "y", "FactorTensor": "y"})
spell("atan2", rename={"X1": "x", "X2": "y"})
spell("sum", "add_n", rename={"X": "inputs"})
spell("increment", rename={"step": "value"})
spell("copysign gammaincc gammaln trunc_divide", outputs="out")
spell("minus")

spell("bitwise_and bitwise_or bitwise_xor bitwise_not")
spell("bitwise_left_shift bitwise_right_shift", outputs="out")

spell("complex", rename={"X": "real", "Y": "imag"})
spell("angle as_complex as_real conj imag real")

spell("cast", rename={"out_dtype": "dtype"}, inert="in_dtype")
spell("assign share_data memcpy memcpy_d2h memcpy_h2d")
spell("print", rename={"In": "x"})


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


def _equal_everywhere(draft: Draft) -> None:
    align_operands(draft)
    draft.after("all")
    draft.after("at_least_1d")


spell("equal_reduce", "equal", rewrite=_equal_everywhere)
spell("equal not_equal less_than less_equal greater_than greater_equal", rewrite=align_operands)
spell("logical_and logical_or logical_xor logical_not")
spell("equal_all is_empty")
spell("isclose allclose", rename={"Input": "x", "Other": "y"}, rewrite=_tolerances)
for _type in ("isnan", "isinf", "isfinite"):
    spell(_type, rewrite=_of_whole_tensor)
    spell(f"{_type}_v2", _type)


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
spell("rint", outputs="out")
spell("i0 i0e i1 i1e polygamma nextafter", outputs="out")
