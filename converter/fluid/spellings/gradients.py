"""Gradient ops. Each has the attributes of its forward op, and so most of that one's spelling."""

from collections.abc import Callable, Mapping

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell, spelling_table
from paddleops.converter.fluid.spellings.reduction import over_axes
from paddleops.converter.program.gradients import forward_type

# The slots of second-order ops were renamed, op by op, during Paddle 2.
_SECOND_ORDER_INPUTS = {
    "DOut": "grad_out",
    "DOutput": "grad_out",
    "fwd_grad_out": "grad_out",
    "DX": "grad_x",
    "DDX": "grad_x_grad",
    "DDY": "grad_y_grad",
    "DDInput": "grad_x_grad",
    "grad_input@GRAD": "grad_x_grad",
    "DDFilter": "grad_filter_grad",
}
_SECOND_ORDER_OUTPUTS = {
    "DX": "X@GRAD",
    "DY": "Y@GRAD",
    "DInput": "Input@GRAD",
    "DFilter": "Filter@GRAD",
    "DOut": "Out@GRAD",
    "DOutNew": "Out@GRAD",
    "DDOut": "grad_out@GRAD",
    "DDOutput": "grad_out@GRAD",
    "fwd_grad_out@GRAD": "grad_out@GRAD",
}


def spell_gradient(
    types: str,
    outputs: str = "X@GRAD",
    *,
    to: str | None = None,
    rename: Mapping[str, str] | None = None,
    inert: str = "",
    rewrite: Callable[[Draft], None] | None = None,
) -> None:
    """As `spell`, with the forward op's names, defaults and inert attributes added."""
    for op_type in types.split():
        forward = spelling_table()[forward_type(op_type)]
        is_first_order = op_type == f"{forward_type(op_type)}_grad"
        slots = {} if is_first_order else _SECOND_ORDER_INPUTS
        spell(
            op_type,
            to or forward.canonical + ("_grad" if is_first_order else "_double_grad"),
            outputs=outputs,
            older_outputs={} if is_first_order else _SECOND_ORDER_OUTPUTS,
            rename={**forward.rename, **slots, **(rename or {})},
            defaults=forward.defaults,
            inert=" ".join([*forward.inert, inert]),
            only=forward.only,
            rewrite=rewrite,
        )


def _tile(draft: Draft) -> None:
    if "whole" in draft.kwargs:
        draft.kwargs["repeat_times"] = draft.kwargs.pop("whole")


def _leaky_relu(draft: Draft) -> None:
    """Paddle 1 kept Out, and went by its sign."""
    if "out" in draft.kwargs:
        draft.kwargs |= {"x": draft.kwargs.pop("out"), "leaks_at_zero": True}


def _elu(draft: Draft) -> None:
    """Paddle 1 took neither side of the kink, and so gave 0 there."""
    if draft.earlier.get("old_formula_until"):
        is_off_kink = draft.before("abs", x=draft.before("sign", x=draft.kwargs.get("x")))
        step = draft.kwargs.get("grad_x_grad")
        draft.kwargs["grad_x_grad"] = draft.before("multiply", x=step, y=is_off_kink)


def _gather(draft: Draft) -> None:
    """`overwrite` does nothing to the forward op, but does to this one."""
    draft.kwargs["overwrite"] = draft.origin.saved.attrs.get("overwrite", False)


_BOTH = "X@GRAD Y@GRAD"
_FROM_Y = {"Y@GRAD": "out_grad"}

spell_gradient("abs_grad square_grad sqrt_grad rsqrt_grad reciprocal_grad pow_grad erf_grad")
spell_gradient("exp_grad expm1_grad log_grad log2_grad log10_grad log1p_grad clip_grad")
spell_gradient("sin_grad cos_grad tan_grad asin_grad acos_grad atan_grad")
spell_gradient("sinh_grad cosh_grad tanh_grad asinh_grad acosh_grad atanh_grad")
spell_gradient("relu_grad relu6_grad brelu_grad elu_grad celu_grad gelu_grad")
spell_gradient("sigmoid_grad logsigmoid_grad silu_grad swish_grad mish_grad softplus_grad")
spell_gradient("softsign_grad hard_sigmoid_grad hard_swish_grad softmax_grad log_softmax_grad")
spell_gradient("dropout_grad", inert="Mask")
spell_gradient(
    """square_grad_grad log_grad_grad pow_double_grad sin_double_grad cos_double_grad
    celu_grad_grad softplus_double_grad""",
    "X@GRAD grad_out@GRAD",
)
spell_gradient(
    "tanh_grad_grad sigmoid_grad_grad sqrt_grad_grad rsqrt_grad_grad", "Out@GRAD grad_out@GRAD"
)
spell_gradient("abs_grad_grad abs_double_grad relu_grad_grad clip_double_grad", "grad_out@GRAD")
spell_gradient("elu_grad_grad", "X@GRAD grad_out@GRAD", rewrite=_elu)
spell_gradient("leaky_relu_grad", rewrite=_leaky_relu)
spell_gradient("leaky_relu_grad_grad", "grad_out@GRAD", rename={"Out": "x"})

for _name in ("add", "sub", "mul", "div", "pow", "max", "min"):
    spell_gradient(f"elementwise_{_name}_grad", _BOTH)
spell_gradient("where_grad mul_grad matmul_grad matmul_v2_grad bmm_grad", _BOTH)
spell_gradient("atan2_grad", "X1@GRAD X2@GRAD")
spell_gradient("elementwise_add_grad_grad elementwise_sub_grad_grad", "grad_out@GRAD")
spell_gradient("elementwise_div_grad_grad", "Y@GRAD Out@GRAD grad_out@GRAD")
spell_gradient(
    "elementwise_mul_grad_grad mul_grad_grad matmul_v2_grad_grad", f"{_BOTH} grad_out@GRAD"
)

for _name in ("sum", "mean", "max", "min", "amax", "amin"):
    spell_gradient(f"reduce_{_name}_grad", rewrite=over_axes)
spell_gradient("frobenius_norm_grad logsumexp_grad", rewrite=over_axes)
spell_gradient("mean_grad", to="mean_grad")
spell_gradient("p_norm_grad cumsum_grad")

# These need only the shape of X.
spell_gradient("reshape2_grad", inert="shape Shape ShapeTensor")
spell_gradient("reshape2_grad_grad", "grad_out@GRAD", inert="shape")
spell_gradient("squeeze2_grad unsqueeze2_grad", inert="axes AxesTensor AxesTensorList")
spell_gradient("flatten2_grad", to="flatten_grad", inert="axis")
spell_gradient("flatten_contiguous_range_grad", inert="start_axis stop_axis")
spell_gradient("expand_v2_grad", inert="shape Shape expand_shapes_tensor")

spell_gradient("transpose2_grad", inert="XShape")
spell_gradient("expand_grad tile_grad", rewrite=_tile)
spell_gradient("slice_grad strided_slice_grad", "Input@GRAD")
spell_gradient("gather_grad", rewrite=_gather)
spell_gradient("gather_nd_grad index_select_grad roll_grad pad_grad")
spell_gradient("concat_grad")
spell_gradient("stack_grad unstack_grad", rename=_FROM_Y)

spell_gradient("pool2d_grad")
spell_gradient("pool2d_double_grad", "grad_out@GRAD")
spell_gradient("conv2d_grad_grad", "Input@GRAD Filter@GRAD grad_out@GRAD", to="conv2d_grad_grad")
spell_gradient(
    "layer_norm_grad", "X@GRAD Scale@GRAD Bias@GRAD", rename=_FROM_Y, inert="Mean Variance"
)
spell_gradient(
    "batch_norm_grad",
    "X@GRAD Scale@GRAD Bias@GRAD",
    rename=_FROM_Y,
    inert="MeanOut VarianceOut SavedMean SavedVariance ReserveSpace",
)
