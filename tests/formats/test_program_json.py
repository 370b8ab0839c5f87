"""`program.json` as people type and save it."""

import json

import numpy as np
import pytest

import paddleops
from support.harness import floats
from support.programs import as_bytes, convolution, pooling, saved, step, var


def edited(path, value):
    """The convolution program with one entry set, or, for `...`, removed."""
    program = parent = convolution()
    *keys, last = [int(key) if key.isdigit() else key for key in path.split("/")]
    for key in keys:
        parent = parent[key]
    if value is ...:
        del parent[last]
    else:
        parent[last] = value
    return program


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("feed", "x"),
        ("feed", ...),
        ("fetch", "y"),
        ("fetch", ...),
        ("fetch", None),
        ("vars/0/shape", [None, 2, None, "?"]),
        ("vars/0/shape", (-1.0, 2.0, -1, np.int64(-1))),
        ("vars/0/dtype", "fp32"),
        ("vars/0/dtype", "FP32"),
        ("vars/0/dtype", 5),
        ("vars/0/lod_level", 0),
        ("vars/1/persistable", ...),
        ("vars/1/shape", ...),
        ("vars/1/value", floats(4, 2, 3, 3).ravel().tolist()),
        ("ops/0/inputs", {"Input": "x", "Filter": "w", "Bias": [], "ResidualData": None}),
        ("ops/0/attrs", {"paddings": [1.0, 1.0], "use_cudnn": True, "strides": None}),
        ("ops/0/attrs/data_format", "AnyLayout"),
        ("ops/1/outputs", {"Out": "y"}),
        ("ops/1/attrs/groups", 2.0),
    ],
)
def test_typed_forms_give_the_same_model(path, value):
    assert as_bytes(edited(path, value)) == as_bytes(convolution())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_files_as_editors_save_them(tmp_path, encoding):
    text = json.dumps(convolution(), indent=2).replace("\n", "\r\n")
    (tmp_path / "模型 1.txt").write_bytes(text.encode(encoding))
    assert as_bytes(tmp_path / "模型 1.txt") == as_bytes(tmp_path) == as_bytes(convolution())


def test_weights_from_an_npz_or_from_python(tmp_path):
    program, arrays = edited("vars/1/value", ...), {"w": floats(4, 2, 3, 3)}
    np.savez(tmp_path / "weights.npz", **arrays)
    expected = as_bytes(convolution())
    assert as_bytes(saved({**program, "params": "weights.npz"}, tmp_path)) == expected
    assert as_bytes(program, params=tmp_path / "weights.npz") == expected
    assert as_bytes(program, params=arrays) == expected
    assert as_bytes(edited("vars/1", ...), params=arrays) == expected


def test_named_dimensions_keep_their_names():
    model = paddleops.convert(edited("vars/0/shape", ["batch", 2, "h", None]))
    for value in (*model.graph.input, *model.graph.output):
        dims = [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim]
        assert dims == ["batch", 2, "h", "x_dim3"]


def test_ops_without_outputs_are_named_by_type():
    lists = {"anchor_sizes": 8, "aspect_ratios": 1, "variances": [1, 1, 1, 1]}
    ops = [
        {"type": "maxout", "inputs": {"X": "x"}, "attrs": {"groups": 2}},
        {"type": "maxout", "inputs": {"X": "maxout"}, "attrs": {"groups": 2}},
        {"type": "anchor_generator", "inputs": {"Input": "x"}, "attrs": lists},
    ]
    model = paddleops.convert({"vars": [var("x", [1, 4, 2, 2])], "ops": ops})
    names = ["maxout_1", "anchor_generator_anchors", "anchor_generator_variances"]
    assert [output.name for output in model.graph.output] == names


def test_reused_names_mean_their_latest_value():
    ops = [step("maxout", {"X": "x"}, {"Out": "x"}, groups=2)] * 2
    program = {"vars": [var("x", [1, 4, 1, 1])], "ops": ops, "fetch": ["x", "x"]}
    feeds = {"x": np.reshape([1, 7, 3, 2], (1, 4, 1, 1))}
    results = paddleops.Session(paddleops.convert(program)).run(feeds)
    assert {name: x.item() for name, x in results.items()} == {"x_1": 7, "x_2": 7}


def test_offsets_follow_the_tensors_and_only_needed_ones_are_inputs():
    program = pooling(lod_level=2)
    model = paddleops.convert(program)
    assert [value.name for value in model.graph.input] == ["x", "x.lod0", "x.lod1"]
    names = ["weights", "total", "weights.lod0", "weights.lod1", "total.lod0"]
    assert [value.name for value in model.graph.output] == names

    program = edited("vars/0/lod_level", 1)
    assert [value.name for value in paddleops.convert(program).graph.input] == ["x"]
    assert list(paddleops.run_reference(program, {"x": floats(1, 2, 3, 3)})) == ["y"]


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("fetches", ["y"], "key 'fetches' is unknown. Did you mean 'fetch'"),
        ("ops", ..., "the key 'ops' is missing"),
        ("ops", [], "fetch: the variable 'y' is not"),
        ("feed", ["xx"], "feed: 'xx' is not in vars. Did you mean 'x'"),
        ("fetch", ["yy"], "fetch: the variable 'yy'.*Did you mean 'y'"),
        ("fetch", [], "no outputs"),
        ("params", "nowhere.npz", "nowhere.npz: there is no such file"),
        ("vars/0/lodlevel", 1, "variable 'x': .*Did you mean 'lod_level'"),
        ("vars/0/lod_level", -1, "variable 'x': lod_level cannot be -1"),
        ("vars/0/dtype", "flaot32", "variable 'x': .*Did you mean 'float32'"),
        ("vars/0/dtype", ..., "variable 'x': the key 'dtype' is missing"),
        ("vars/0/shape", [1, 2.5], "variable 'x': shape: 2.5 is not a size"),
        ("vars/0/shape", [1, "2", 5, 5], "without quotes"),
        ("vars/1/name", "x", "variable 'x': it is declared twice"),
        ("vars/1/value", ..., "variable 'w': this weight has no \"value\""),
        ("vars/1/value", [1, 2], r"variable 'w': it is declared as \[4, 2, 3, 3\]"),
        ("vars/1/value", [[1], [2, 3]], "variable 'w': its rows differ in length"),
        ("vars/1/value", ["1"], "variable 'w': it must hold float32 numbers"),
        ("vars/1/dtype", "int32", "variable 'w': it must hold int32 numbers"),
        ("ops/1/type", "maxuot", "maxuot x1, first at op 1. Did you mean 'maxout'"),
        ("ops/1/attributes", {}, r"op 1 \(maxout\): .*Did you mean 'attrs'"),
        ("ops/1/attrs/group", 2, r"op 1 \(maxout\): .*'group' = 2.*Did you mean 'groups'"),
        ("ops/1/attrs/groups", "2", "the attribute 'groups': it must be a number"),
        ("ops/1/attrs/groups", 2.5, "the attribute 'groups': it must be a whole number"),
        ("ops/1/attrs/groups", True, "the attribute 'groups': it must be a whole number"),
        ("ops/1/inputs", ["c"], "inputs must be an object"),
        ("ops/1/inputs/X", ["c", "c"], "the input 'X': it must be one item"),
        ("ops/1/inputs/X", "cc", r"op 1 \(maxout\): the variable 'cc'.*Did you mean 'c'"),
        ("ops/0/inputs/Filter", ..., r"op 0 \(conv2d\): the input 'Filter' is missing"),
        ("ops/0/inputs/Input", ..., r"op 0 \(conv2d\): the input 'Input' is missing"),
        (
            "ops/0/inputs/Filters",
            "w",
            "the input 'Filters' is not supported. Did you mean 'Filter'",
        ),
        ("ops/0/outputs", {"Out": "c"}, "no output 'Out'. Did you mean 'Output'"),
    ],
)
def test_mistakes_are_named_with_their_place(path, value, message):
    with pytest.raises(paddleops.Error, match=message):
        paddleops.convert(edited(path, value))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"vars": [],\n "ops": [,]}', "malformed JSON at line 2, column 10"),
        ('{"vars": [], "ops": [', "malformed JSON at line 1"),
        ('{"ops": [],\r\n "ops": []}', "the key 'ops' stands twice"),
        ('// mine\n{"ops": []}', "line 1, column 1: .*no comments"),
        ('{"ops": [] # none\n}', "line 1, column 12: .*no comments"),
        ('{"ops": [],}', "line 1, column 1[12]: .*no comma may follow"),
        ("{'ops': []}", "line 1, column 2: .*straight double quotes"),
        ('{"ops": True}', "line 1, column 9: .*write true"),
        ('{"ops"\uff1a[]}', "line 1, column 7: .*full-width"),
        ('{"vars": "NaN",\n"ops": [NaN]}', "NaN is not a number that JSON"),
        ('{"vars": [],\n"feed": "\udcb4\udcca"}', "line 2, column 10: .*Save the file as UTF-8"),
        ("[" * 100_000, "it is nested too deeply"),
        ("null", "it must be an object"),
        ("[1]", "it must be an object"),
    ],
    ids=lambda text: text[:24],
)
def test_malformed_json(tmp_path, text, message):
    (tmp_path / "program.json").write_bytes(text.encode(errors="surrogateescape"))
    with pytest.raises(paddleops.Error, match=rf"program\.json: .*{message}"):
        paddleops.convert(tmp_path)


def test_a_forgotten_lod_level_shows_the_fix():
    with pytest.raises(paddleops.Error, match=r""""lod_level": 1\.\n  X = 'x': float32"""):
        paddleops.convert(pooling(lod_level=0))


def test_all_unsupported_ops_are_listed_at_once():
    program = convolution()
    program["ops"] += [step(name, {"X": "y"}, {"Out": "y"}) for name in ("zig", "zag", "zig")]
    with pytest.raises(paddleops.Error, match=r"zag x1, first at op 3.*\n  zig x2, first at op 2"):
        paddleops.convert(program)


def test_a_result_that_only_training_has_is_refused():
    program = pooling()
    program["ops"][1]["outputs"]["MaxIndex"] = "index"
    assert len(paddleops.convert(program).graph.output) == 3
    with pytest.raises(paddleops.Error, match=r"'index' is a result of .* only training uses"):
        paddleops.convert({**program, "fetch": "index"})


@pytest.mark.parametrize("name", ["2n", "batch size"])
def test_a_dimension_may_have_any_name(name):
    program = {
        "vars": [{"name": "x", "dtype": "float32", "shape": [name, ""]}],
        "ops": [{"type": "relu", "inputs": {"X": "x"}, "outputs": {"Out": "y"}}],
        "fetch": ["y"],
    }
    named, free = paddleops.convert(program).graph.input[0].type.tensor_type.shape.dim
    assert named.dim_param == name
    assert not free.HasField("dim_value")


def test_a_stored_culprit_may_hold_any_rank():
    squeeze = step("squeeze", {"X": "x"}, {"Out": "y"}, axis=[0], any_rank=True)
    program = {"vars": [var("x", [1, 3])], "ops": [squeeze]}
    (size,) = paddleops.convert(program).graph.output[0].type.tensor_type.shape.dim
    assert size.dim_value == 3
