"""Arithmetic on each element, with broadcasting."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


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
spell("copysign", outputs="out")
