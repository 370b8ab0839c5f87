"""Ops that make, index and rearrange tensors."""

from paddleops.converter.base.errors import Error, require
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
spell("fill_any_like fill_zeros_like fill_zeros_like2", "full_like")
spell("fill_any", "fill")
spell("fill", "assign_value", rename={"value": "values"})
spell("assign_value", rewrite=_typed_values)
spell("range", "arange")
spell("range_v2")
spell("linspace", rename={"Num": "number"})
spell("empty", rewrite=_no_elements)
spell("logspace eye")
spell("tril_indices triu_indices", outputs="out")
spell("full_int_array", outputs="out")


def _triangle(draft: Draft) -> None:
    draft.type = "tril" if draft.kwargs.pop("lower", False) else "triu"


spell("diag", rename={"Diagonal": "x"})
spell("diag_v2", "diag")
spell("diag_embed diagonal", rename={"Input": "x"})
spell("fill_diagonal fill_diagonal_tensor")
spell("tril_triu", "triu", rewrite=_triangle)

spell("gather", inert="overwrite")
spell("gather_nd index_sample")
spell("index_select", rename={"dim": "axis"})
spell("take_along_axis", outputs="Result", rename={"Input": "x", "Axis": "axis"})
spell("masked_select", outputs="Y")
spell("where_index", "nonzero")
spell("multiplex", rename={"Ids": "index"})


def _split(draft: Draft) -> None:
    num = draft.kwargs.pop("num", 0)
    if num:
        draft.type = "split_with_num"
        draft.kwargs.pop("sections", None)
        draft.kwargs["num"] = num


spell("concat", inert="num sections")  # the gradient of a split keeps these
spell("partial_concat partial_sum")
spell("stack", outputs="Y")
spell("split", rewrite=_split)
spell("unstack", outputs="Y")
spell("unbind")

_DEPTH = {"depth": "num_classes", "depth_tensor": "num_classes"}

spell("one_hot", "one_hot_column", rename=_DEPTH)
spell("one_hot_v2", "one_hot", rename=_DEPTH)
spell("shard_index")

spell("pad pad2d pad_constant_like")
spell("pad3d", rename={"value": "pad_value"})

spell("uniform_random", "uniform", only={"diag_num": 0}, inert="diag_step diag_val")
spell("gaussian_random", "gaussian")
spell("randint bernoulli multinomial")
spell("uniform_random_batch_size_like gaussian_random_batch_size_like")

spell("pixel_shuffle pixel_unshuffle channel_shuffle shuffle_channel space_to_depth temporal_shift")
spell("unfold fold", outputs="Y")


def _reshape(draft: Draft) -> None:
    """Here the list overrides the whole tensor, and the form of the shape decides the LoD."""
    if "shape_list" in draft.kwargs:
        draft.kwargs |= {"shape": draft.kwargs.pop("shape_list"), "shares_lod": False}
        draft.kwargs.pop("shape_vector", None)
    elif "shape_vector" in draft.kwargs:
        draft.kwargs |= {"shape": draft.kwargs.pop("shape_vector"), "shares_lod": True}


spell(
    "reshape reshape2",
    "reshape",
    training_outputs="XShape",
    rename={"ShapeTensor": "shape_list", "Shape": "shape_vector"},
    rewrite=_reshape,
)
spell(
    "transpose transpose2",
    "transpose",
    training_outputs="XShape",
    rename={"axis": "perm"},
    inert="data_format",
)
# A program.json that `validate` saved for a culprit may hold `any_rank`, which is only a hint.
spell(
    "squeeze squeeze2",
    "squeeze",
    training_outputs="XShape",
    rename={"axes": "axis"},
    inert="any_rank",
)
spell(
    "unsqueeze unsqueeze2",
    "unsqueeze",
    training_outputs="XShape",
    rename={"axes": "axis", "AxesTensor": "axis", "AxesTensorList": "axis"},
)
spell("flatten flatten2", "flatten2", training_outputs="XShape")
spell("flatten_contiguous_range", "flatten", training_outputs="XShape")
spell("shape", rename={"Input": "x"})
spell("size", "numel", rename={"Input": "x"})
spell("shape64", outputs="out", rename={"input": "x"})

spell("scatter", rename={"Ids": "index"})
spell("scatter_nd_add index_add")
spell("index_put", outputs="out")
spell(
    "put_along_axis",
    outputs="Result",
    rename={"Input": "x", "Axis": "axis", "Reduce": "reduce", "Include_self": "include_self"},
)
spell("masked_fill", outputs="out")


def _strided_slice(draft: Draft) -> None:
    """Unlike `slice`, it leaves the shape [1] in every release."""
    draft.after("at_least_1d")


def _reverse(draft: Draft) -> None:
    """The two differ only in that `flip` keeps the LoD."""
    draft.type = "reverse" if draft.earlier.get("drops_lod") else "flip"


spell("slice", rename={"Input": "x"})
spell("strided_slice", rename={"Input": "x"}, rewrite=_strided_slice)
spell("crop crop_tensor", "crop")
spell("reverse", rewrite=_reverse)
spell("flip roll", rename={"dims": "axis"})


def _whole_tensor_first(draft: Draft) -> None:
    """The slots of these lists do not end in `List`, so the general rule does not rank them."""
    name = "shape" if draft.type == "expand" else "repeat_times"
    if "whole" in draft.kwargs:
        draft.kwargs[name] = draft.kwargs.pop("whole")


def _repeat_interleave(draft: Draft) -> None:
    if isinstance(draft.kwargs.get("repeats"), list):
        draft.type = "repeat_interleave_with_tensor_index"


spell(
    "expand",
    "tile",
    rename={
        "expand_times": "repeat_times",
        "expand_times_tensor": "repeat_times",
        "ExpandTimes": "whole",
    },
    rewrite=_whole_tensor_first,
)
spell(
    "tile",
    rename={"repeat_times_tensor": "repeat_times", "RepeatTimes": "whole"},
    rewrite=_whole_tensor_first,
)
spell(
    "expand_v2",
    "expand",
    rename={"expand_shapes_tensor": "shape", "Shape": "whole"},
    rewrite=_whole_tensor_first,
)
spell("expand_as", "tile_as")
# Paddle 2.0 has the slot of the old op.
spell("expand_as_v2", "expand_as", rename={"target_tensor": "y"})
spell("broadcast_tensors meshgrid")
spell("repeat_interleave", rename={"Repeats": "repeats", "dim": "axis"}, rewrite=_repeat_interleave)
spell("binomial standard_gamma", outputs="out")
