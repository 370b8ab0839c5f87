"""Inputs on which Paddle raises, or reads outside its tensors, and the cause that we must name."""

from functools import partial

import numpy as np

from support import harness
from support.blocks import old, program
from support.harness import array, floats, ragged, weight

case = partial(harness.case, dynamic="all")  # as Paddle 2.6 saves it
canonical = partial(harness.canonical, dynamic="all")  # as Paddle 3.3 does


def halves(*shape):
    return np.full(shape, 0.5, "float32")


def zeros(*shape, dtype="int64"):
    return np.zeros(shape, dtype)


def assigned(value, end, **attrs):
    """X[0:end] = value."""
    return case("set_value", Input=X, ValueTensor=value, axes=[0], starts=[0], ends=[end], **attrs)


def yolo(x, sizes):
    return case("yolo_box", X=x, ImgSize=sizes, anchors=[1, 1], class_num=1)


def decoded(priors, variances, targets):
    slots = {"PriorBox": priors, "PriorBoxVar": variances, "TargetBox": targets}
    return case("box_coder", **slots, code_type="decode_center_size")


def proposed(images=1, deltas=1, sizes=1, variances=2):
    operands = [halves(images, 2, 1, 1), halves(deltas, 8, 1, 1), halves(sizes, 2)]
    limits = {"pre_nms_top_n": 9, "post_nms_top_n": 9, "nms_thresh": 0.5, "min_size": 0, "eta": 1}
    return canonical("generate_proposals", *operands, halves(2, 4), halves(variances, 4), **limits)


def after_a_gap(element):
    ops = [old("write_to_array", "X=x I=end -> list"), old("read_from_array", "X=list I=at -> out")]
    return program("read_from_array", ops, "out", x=element, end=[2], at=[1])


X = floats(3, 2)
OUTSIDE, NEGATIVE, UNFILLED = "out of range", "negative", "cannot fill"
LABEL = "Label must have the shape"
FIRST_COLUMN = array([[-1], [0], [0]])

BAD_INPUTS = [
    # Negative indices, which Paddle 3 takes in all of these but `index_sample` and `multiplex`.
    (NEGATIVE, case("gather", X=X, Index=array([-1]))),
    (NEGATIVE, case("gather", X=X, Index=weight([-1]))),
    (NEGATIVE, case("index_select", X=X, Index=array([-1]), dim=1)),
    (NEGATIVE, case("gather_nd", X=X, Index=array([[0, -1]]), dynamic=(0,))),
    (NEGATIVE, case("take_along_axis", Input=X, Index=FIRST_COLUMN, Axis=1)),
    (NEGATIVE, case("scatter", X=X, Ids=array([-1]), Updates=halves(1, 2))),
    (NEGATIVE, case("scatter_nd_add", X=X, Index=array([[-1]]), Updates=halves(1, 2))),
    (NEGATIVE, canonical("index_add", X, array([-1]), halves(1, 2), release=(2, 6))),
    (NEGATIVE, canonical("put_along_axis", X, FIRST_COLUMN, halves(3, 1), axis=1, release=(2, 6))),
    (NEGATIVE, canonical("index_sample", X, FIRST_COLUMN)),
    (NEGATIVE, canonical("multiplex", [X, X], FIRST_COLUMN.astype("int32"))),
    (NEGATIVE, canonical("send_u_recv", X, array([-1]), array([0]))),
    (NEGATIVE, canonical("gather_tree", zeros(2, 1, 2), array([[[0, 0]], [[-1, 0]]]))),
    # Indices and ids past either end.
    (OUTSIDE, canonical("gather", X, array([3]))),
    (OUTSIDE, canonical("gather", X, array(-4, "int32"))),
    (OUTSIDE, canonical("gather", X, weight([0, 3]))),
    (OUTSIDE, canonical("gather", X, array([2**62] * 4))),
    (OUTSIDE, canonical("gather_nd", X, array([[0, 2]]), dynamic=(0,))),
    (OUTSIDE, canonical("take_along_axis", X, array([[2]]), axis=1)),
    (OUTSIDE, canonical("scatter", X, array([3]), halves(1, 2))),
    (OUTSIDE, canonical("index_add", X, array([-4]), halves(1, 2))),
    (OUTSIDE, canonical("scatter_nd_add", X, array([[0, 2]]), halves(1))),
    ("out of", canonical("index_put", X, [array([3])], halves(2))),
    (OUTSIDE, canonical("put_along_axis", X, array([[2]]), halves(1, 1), axis=1, reduce="add")),
    (OUTSIDE, canonical("send_u_recv", X, array([0]), array([3]))),
    (OUTSIDE, canonical("send_ue_recv", X, halves(1, 2), array([3]), array([0]))),
    (OUTSIDE, canonical("send_uv", X, X, array([0]), array([3]))),
    (OUTSIDE, case("mean_iou", Predictions=array([2]), Labels=array([0]), num_classes=2)),
    ("not a class|out of range", case("bpr_loss", X=X, Label=array([[0], [1], [2]]))),
    ("add up", case("graph_reindex", X=array([7]), Neighbors=array([1]), Count=array([2]))),
    ("must lead", canonical("range_v2", array([0]), array([3]), array([0]))),
    ("out of", canonical("argmax", X, array([2]), dynamic=())),
    ("an id is", canonical("embedding", array([[0, 3]]), weight(X))),
    ("an id is", canonical("embedding", array([-1], "int32"), weight(X), padding_idx=0)),
    ("an id is", canonical("embedding", array([7, 8]), weight(X), padding_idx=7)),
    ("an id is", case("fused_embedding_seq_pool", Ids=ragged([[3]], [0, 1]), W=weight(X))),
    ("a label must", canonical("one_hot", array([2]), 2)),
    ("a label is", canonical("nll_loss", X, array([0, 2, 0]), None)),
    # Values that do not fit their places.
    (UNFILLED, assigned(halves(2, 2), 1)),
    (UNFILLED, assigned(halves(2, 1), 1, decrease_axes=[0])),
    (UNFILLED, assigned(halves(2, 1, 1), 2)),
    (UNFILLED, assigned(halves(2, 2), 0)),
    (UNFILLED, canonical("index_put", X, [array([0])], halves(2, 2))),
    (UNFILLED, canonical("index_put", halves(2, 1), [array([True, False])], halves(3))),
    ("mask|boolean index", canonical("index_put", X, [array([True])], halves())),
    ("Updates must", case("scatter", X=X, Ids=array([0]), Updates=halves(2, 2))),
    ("Updates must", canonical("scatter", X, array([0, 1]), halves(1, 2))),
    ("Updates must", canonical("scatter", X, array([0]), halves(1, 1), overwrite=False)),
    ("Updates must", canonical("scatter_nd_add", X, array([[0], [1]]), halves(1, 2))),
    ("AddValue must", canonical("index_add", X, array([0]), halves(1, 1))),
    ("Y must", canonical("fill_diagonal_tensor", halves(2, 2, 2), halves(4))),
    ("expanded|broadcast", canonical("expand", halves(3), array([1]), dynamic=())),
    ("expanded|broadcast", canonical("expand_as", halves(3), halves(1))),
    (
        "output_size",
        canonical("repeat_interleave_with_tensor_index", X, zeros(3) + 1, output_size=5),
    ),
    # Sizes that ONNX would broadcast or cut short.
    ("as many rows", canonical("index_sample", X, zeros(2, 1))),
    ("Mask must", case("masked_select", X=X, Mask=array([[True, False]]), release=(2, 5))),
    (LABEL, case("softmax_with_cross_entropy", Logits=X, Label=zeros(2, 1))),
    (LABEL, case("softmax_with_cross_entropy", Logits=X, Label=halves(1, 2), soft_label=True)),
    (LABEL, case("cross_entropy", X=halves(3, 2), Label=zeros(1, 1))),
    (LABEL, canonical("nll_loss", X, zeros(2), None)),
    ("Weight must", canonical("nll_loss", X, zeros(3), halves(3))),
    (LABEL, canonical("bce_loss", halves(3), halves(1))),
    (LABEL, canonical("huber_loss", X, halves(3, 1), delta=1.0)),
    (LABEL, canonical("kldiv_loss", X, halves(1, 2))),
    (LABEL, canonical("sigmoid_cross_entropy_with_logits", X, halves(1, 2), None)),
    (UNFILLED, canonical("label_smooth", halves(2, 1), halves(1, 3))),
    ("Weights must", canonical("bincount", zeros(2), halves(3))),
    ("ImgSize must", yolo(halves(1, 6, 1, 1), zeros(2, 2, dtype="int32"))),
    ("ImgSize must", yolo(halves(2, 6, 1, 1), zeros(1, 2, dtype="int32"))),
    ("ImgSize must", yolo(halves(1, 6, 1, 1), zeros(1, 3, dtype="int32"))),
    ("6 channels", yolo(halves(1, 7, 1, 1), zeros(1, 2, dtype="int32"))),
    ("PriorBox must", decoded(halves(1, 4), halves(1, 4), halves(2, 3, 4))),
    ("PriorBoxVar must", decoded(halves(3, 4), halves(1, 4), halves(2, 3, 4))),
    ("each image", case("box_clip", Input=ragged(halves(2, 4), [0, 2, 2]), ImInfo=halves(1, 3))),
    ("each image", proposed(images=2, deltas=2)),
    ("BboxDeltas must", proposed(deltas=2)),
    ("its variances", proposed(variances=1)),
    (NEGATIVE, canonical("roi_align", halves(2, 1, 2, 2), halves(2, 4), array([-1, 3], "int32"))),
    (
        "Mask must",
        canonical(
            "deformable_conv",
            halves(1, 1, 1, 2),
            halves(1, 2, 1, 2),
            weight([[[[1.0]]]]),
            halves(1, 1, 2, 1),
        ),
    ),
    ("Parents must", canonical("gather_tree", zeros(2, 1, 2), zeros(3, 1, 2))),
    ("each sequence", canonical("viterbi_decode", halves(2, 2, 3), halves(3, 3), array([1]))),
    ("each sequence", case("sequence_unpad", X=halves(2, 2, 1), Length=array([1]))),
    ("as many sequences|each sequence", case("sequence_expand_as", X=X, Y=ragged(X, [0, 3]))),
    # Other values.
    ("from 0 to 1", canonical("bce_loss", array([1.5]), halves(1))),
    (
        "at least 1",
        canonical("one_hot", zeros(2), array([-1]), allow_out_of_range=True, dynamic=()),
    ),
    ("not finite", canonical("histogram", array([np.nan, 1]), None)),
    (NEGATIVE, canonical("bincount", zeros(2), None, array([-1]), dynamic=())),
    ("never written|has no element", after_a_gap(X)),
    ("never written|has no element", after_a_gap(halves())),
]
