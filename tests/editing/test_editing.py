"""Input shapes, cuts and new names, each also through `validate`."""

import numpy as np
import pytest

import paddleops
from support.harness import floats
from support.programs import CORPUS, convolution, pooling, step, var


def converted(source, **edits):
    model = paddleops.convert(source, **edits)
    assert paddleops.validate(source, model).ok
    return model


def shapes(values):
    dims = {value.name: value.type.tensor_type.shape.dim for value in values}
    return {name: [d.dim_param or d.dim_value for d in dims[name]] for name in dims}


def flattening(shape, target):
    ops = [step("reshape2", {"X": "x"}, {"Out": "y"}, shape=target)]
    return {"vars": [var("x", shape)], "ops": ops}


def with_unknown_ends():
    program = convolution()
    program["vars"][0]["name"] = "raw"
    program["vars"].append(var("x", [-1, 2, -1, -1]))
    program["ops"].insert(0, step("decode", {"X": "raw"}, {"Out": "x"}))
    program["ops"].append(step("encode", {"X": "y"}, {"Out": "z"}))
    return {**program, "feed": "raw", "fetch": "z"}


def test_fixed_sizes_leave_no_shape_arithmetic():
    program = convolution()
    program["ops"][0]["attrs"] = {"padding_algorithm": "SAME", "strides": [2, 2]}
    model = converted(program, input_shapes={"x": (1, 2, 8, 6)})
    assert shapes(model.graph.output) == {"y": [1, 2, 4, 3]}
    assert [node.op_type for node in model.graph.node] == ["Conv", "Reshape", "ReduceMax"]


def test_sizes_are_set_free_and_named():
    program = convolution()
    program["vars"][0]["shape"] = [1, 2, 8, 8]
    model = converted(program, input_shapes={"x": ["batch", 2, "h", -1]})
    assert shapes(model.graph.output) == {"y": ["batch", 2, "h", "x_dim3"]}


@pytest.mark.parametrize(
    ("program", "shape", "message"),
    [
        (
            flattening([1, 2, 3], [1, 6]),
            ["batch", 2, 3],
            r"built in \(1 on axis 0 of 'x'\).*reshape2",
        ),
        (flattening([1, 2, 3], [1, -1]), ["batch", 2, 3], r"'y' goes from \[1, 6\] to \[1, 12\]"),
        (flattening([-1, 2, 3], [0, 6]), [-1, "h", 3], r"built in \(2 on axis 1 of 'x'\)"),
        (flattening([1, 2, 3], [1, -1]), [4, 2, 3], "built in"),
        (convolution(), [1, 2, 8], "has rank 3, and the input 'x' has rank 4"),
        (convolution(), [1, 2, 8, "8x"], "'8x' is not a size"),
    ],
)
def test_shapes_that_cannot_work_are_refused(program, shape, message):
    with pytest.raises(paddleops.Error, match=message):
        paddleops.convert(program, input_shapes={"x": shape})


def test_a_cut_input_has_its_inferred_type_and_lod():
    program = pooling()
    program["ops"][1]["inputs"]["X"] = "weights"
    model = converted(program, inputs=["weights"])
    assert list(shapes(model.graph.input)) == ["weights", "weights.lod0"]
    assert shapes(converted(convolution(), inputs="c").graph.input) == {
        "c": ["c_dim0", 4, "c_dim2", "c_dim3"]
    }


def test_ops_outside_the_cut_need_no_support(caplog):
    model = converted(with_unknown_ends(), inputs=["x"], outputs=["y", "c"])
    assert list(shapes(model.graph.output)) == ["y", "c"]
    assert "'x' cannot be inferred, so it is taken as declared" in caplog.text


@pytest.mark.parametrize("name", ["ops-2x-linear-3d", "ops-3x-linear-3d"])
def test_inspect_lists_variables_at_which_a_saved_model_can_be_cut(name):
    variables = paddleops.inspect(CORPUS / name, variables=True)["variables"]
    product = next(variable for variable in variables if "matmul" in variable["op"])
    assert product["shape"] == [-1, -1, 3]
    head = paddleops.Session(converted(CORPUS / name, outputs=[product["name"]]))
    tail = paddleops.Session(converted(CORPUS / name, inputs=[product["name"]]))
    feeds = {"x": np.load(CORPUS / name / "run0.npz")["in:x"]}
    (got,), (want,) = (
        tail.run(head.run(feeds)).values(),
        paddleops.run_reference(CORPUS / name, feeds).values(),
    )
    np.testing.assert_allclose(got, want, atol=1e-5)


def test_drop_nms_ends_at_boxes_and_scores():
    limits = {"score_threshold": 0.1, "nms_top_k": 9, "keep_top_k": 5}
    program = {
        "vars": [var("b", [-1, 6, 4]), var("logits", [-1, 3, 6])],
        "ops": [
            step("sigmoid", {"X": "logits"}, {"Out": "s"}),
            step("scale", {"X": "b"}, {"Out": "pixels"}, scale=2),
            step("multiclass_nms", {"BBoxes": "pixels", "Scores": "s"}, {"Out": "found"}, **limits),
        ],
    }
    results = paddleops.Session(converted(program, drop_nms=True)).run(
        {"b": np.ones((1, 6, 4)), "logits": np.zeros((1, 3, 6))}
    )
    assert {name: x.mean() for name, x in results.items()} == {"boxes": 2, "scores": 0.5}


def test_new_names_take_their_offsets_along_and_may_be_swapped():
    model = converted(pooling(), rename={"x": "weights", "weights": "x"})
    assert list(shapes(model.graph.input)) == ["weights", "weights.lod0"]
    assert list(shapes(model.graph.output)) == ["x", "total", "x.lod0"]


def test_validate_still_catches_a_wrong_cut_model():
    changed = convolution()
    changed["vars"][1]["value"] = floats(4, 2, 3, 3, seed=1)
    model = paddleops.convert(changed, outputs=["c"], rename={"c": "features"})
    assert [row.verdict for row in paddleops.validate(convolution(), model).rows] == ["mismatch"]


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"outputs": ["totl"]}, "no variable 'totl'. Did you mean 'total'"),
        ({"inputs": ["weights"]}, "leaves 'x' unfed"),
        ({"inputs": ["x", "weights"], "outputs": ["total"]}, "needs the input 'weights'"),
        ({"input_shapes": {"xx": [1, 1]}}, "no input 'xx'. Did you mean 'x'"),
        ({"rename": {"totl": "t"}}, "Did you mean 'total'"),
        ({"rename": {"total": "weights"}}, "collide.*'weights'"),
        ({"rename": {"total": "x.lod0"}}, "collide"),
        ({"rename": {"total": "weights.lod0"}}, "name of another's offsets"),
        ({"drop_nms": True}, "the program has 0"),
    ],
)
def test_bad_edits_are_refused(edits, message):
    with pytest.raises(paddleops.Error, match=message):
        paddleops.convert(pooling(), **edits)
