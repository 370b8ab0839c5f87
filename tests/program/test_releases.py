"""How a file's release is found, and that every release's way to write an op is understood."""

import pytest

import paddleops
from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.fluid import spelling_table, translate
from paddleops.converter.formats import program_desc_proto
from paddleops.converter.formats.saved import SavedBlock, SavedOp, SavedProgram
from paddleops.converter.loading import load
from paddleops.converter.normalize import normalize
from paddleops.converter.ops import Lowering
from paddleops.converter.program import binding, releases
from paddleops.converter.program.ir import Feed
from paddleops.converter.reference import Evaluation, evaluate
from paddleops.converter.support import supported_ops
from support.harness import Case, array, case, check, flat_feeds, floats, ragged, whole
from support.programs import CORPUS, PDMODEL, PIR, copy_of

# Paddle 3.3 has no op of these names for a ProgramDesc.
PIR_ONLY = {"array_pop", "assign_out", "empty_like", "full_with_tensor"}
PIR_ONLY |= {"matmul_with_flatten", "pad_double_grad"}
# A ProgramDesc has these as a form of another op, or only declares the variable.
FORMS_OF_OTHERS = {
    "create_array",
    "depthwise_conv2d_grad",
    "matrix_rank_tol",
    "repeat_interleave_with_tensor_index",
    "rms_norm",  # the name means the fused op of earlier releases
    "set_value_with_tensor",
    "slice_array",
    "slice_array_dense",
    "split_with_num",
    "tril",
}


def test_every_op_has_its_old_spelling():
    unspelt = {op for op, old_types in supported_ops(Lowering.registry).items() if not old_types}
    assert unspelt == PIR_ONLY | FORMS_OF_OTHERS


def test_the_table_names_real_ops_and_attributes():
    for change in releases._CHANGES:
        for op_type in change.ops.split():
            if op_type.startswith("fluid."):
                assert op_type.removeprefix("fluid.") in spelling_table()
                continue
            for registry in (Lowering.registry, Evaluation.registry):
                parameters = binding.parameters_of(registry.definitions[op_type].function)
                assert set(change.earlier) <= set(parameters), op_type


def test_a_program_desc_states_its_patch_and_pir_is_read_as_the_last_one():
    assert load(CORPUS / PDMODEL).release == (2, 6, 2)
    assert load(CORPUS / PIR).release in releases.PIR_RELEASES.values()


@pytest.mark.parametrize(
    ("op_versions", "release"),
    [
        ({}, (2, 0)),
        ({"set_value": 2}, (2, 1)),
        ({"set_value": 3}, (2, 2)),
        ({"set_value": 3, "expand_as_v2": 1}, (2, 3)),
        ({"set_value": 3, "expand_as_v2": 1, "lstsq": 1}, (2, 4)),
        ({"set_value": 4, "lstsq": 1, "elementwise_max": 1}, (2, 5)),
        ({"set_value": 4, "lstsq": 1}, (2, 6)),
        ({"set_value": 4, "lstsq": 1, "round": 1}, (3, 0)),
    ],
)
def test_a_development_build_is_dated_by_its_op_versions(tmp_path, op_versions, release):
    path = copy_of(PDMODEL, tmp_path) / "model.pdmodel"
    message = program_desc_proto.parse("Program", path.read_bytes())
    message.version.number = 0
    message.ClearField("op_versions")
    for op_type, number in op_versions.items():
        message.op_versions.pairs.add(type=op_type.encode()).version.number = number
    path.write_bytes(message.SerializeToString())
    assert load(path).release == release


def fusion_lstm(*fetch):
    slots = ["Hidden", "Cell", "XX", "BatchedGate", "BatchedCellPreAct"]
    shapes = {"WeightX": [1, 4], "WeightH": [1, 4], "Bias": [1, 4]}
    weights = [
        {"name": name, "shape": shape, "value": floats(*shape).tolist(), "dtype": "float32"}
        for name, shape in shapes.items()
    ]
    op = {
        "type": "fusion_lstm",
        "inputs": {name: [name] for name in ["X", *shapes]},
        "outputs": {slot: [slot] for slot in slots},
        "attrs": {"use_peepholes": False},
    }
    x = {"name": "X", "dtype": "float32", "shape": [-1, 1], "lod_level": 1}
    return {"vars": [x, *weights], "ops": [op], "fetch": list(fetch)}


def test_a_fused_op_may_name_any_intermediate_output_but_none_is_read():
    model = paddleops.convert(fusion_lstm("Hidden"))
    assert [output.name for output in model.graph.output] == ["Hidden", "Hidden.lod0"]
    with pytest.raises(paddleops.Error, match=r"'BatchedCellPreAct' .* is not computed"):
        paddleops.convert(fusion_lstm("BatchedCellPreAct"))


@pytest.mark.parametrize(
    ("release", "slots", "has_lod"),
    [
        ((2, 3, 2), ["Out"], True),
        ((2, 4, 0), ["Out"], False),
        ((2, 3, 2), ["Out", "RoisNum"], False),
    ],
)
def test_detections_have_lod_up_to_2_3_unless_they_are_counted(release, slots, has_lod):
    detection = case(
        "matrix_nms",
        BBoxes=array([[[0.0, 0, 1, 1]]]),
        Scores=array([[[0.0], [0.5]]]),
        score_threshold=0.1,
        nms_top_k=5,
        keep_top_k=5,
        release=release,
        fetch=dict.fromkeys(slots, 1),
    )
    assert ("Out0.lod0" in evaluate(detection.program(False), detection.feeds)) == has_lod


def test_pooling_skips_the_rows_that_the_concat_of_1_7_left_outside_the_lod():
    feeds = tuple(Feed.declared(name, FLOAT32, [-1, 1], 1) for name in "xy")
    ops = [
        SavedOp("concat", {"X": ["x", "y"]}, {"Out": ["both"]}, {}, "op 0"),
        SavedOp("sequence_pool", {"X": ["both"]}, {"Out": ["sums"]}, {"pooltype": "SUM"}, "op 1"),
    ]
    saved = SavedProgram("case", "ProgramDesc", (1, 7, 2), feeds, {}, SavedBlock(ops), None, ())
    given = flat_feeds({"x": ragged([[1.0], [2.0]], [0, 2]), "y": ragged([[4.0]], [0, 1])})
    check(Case("concat", lambda is_dynamic: normalize(translate(saved)), given, want=[[3]]))


def test_an_assignment_in_place_reaches_a_detached_tensor():
    region = {"axes": [0], "starts": [0], "ends": [1], "fp32_values": [9.0], "shape": [1]}
    ops = [
        {"type": "relu", "inputs": {"X": ["x"]}, "outputs": {"Out": ["y"]}},
        {"type": "share_data", "inputs": {"X": ["y"]}, "outputs": {"Out": ["detached"]}},
        {
            "type": "set_value",
            "inputs": {"Input": ["y"]},
            "outputs": {"Out": ["y"]},
            "attrs": region,
        },
    ]
    x = {"name": "x", "dtype": "float32", "shape": [2]}
    program = {"vars": [x], "ops": ops, "fetch": ["detached"]}
    check(whole("detach", program, {"x": array([1.0, 2.0])}, want=[9, 2]))
