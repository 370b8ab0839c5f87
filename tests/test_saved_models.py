"""Finding and reading the files that Paddle saves."""

import json
import shutil

import pytest

import paddleops
from paddleops.converter.formats import schema
from programs import CORPUS

SEPARATE = "core-chain-saved-attention"
COMBINED = "core-conv2d-saved-depthwise"
PDMODEL = "ops-2x-linear-3d"
PIR = "ops-3x-linear-3d"


@pytest.fixture
def copy_of(tmp_path):
    return lambda name: shutil.copytree(CORPUS / name, tmp_path / "模型 copy")


def as_bytes(source, **options):
    return paddleops.convert(source, **options).SerializeToString()


def edit_program(path, edit):
    message = schema.parse("Program", path.read_bytes())
    edit(message.blocks[0])
    path.write_bytes(message.SerializeToString())


@pytest.mark.parametrize(("name", "program"), [(PDMODEL, "model.pdmodel"), (PIR, "model.json")])
def test_a_folder_either_file_or_their_prefix(copy_of, name, program):
    folder = copy_of(name)
    (folder / "config.json").write_text('{"layers": 2}')
    (folder / "model.pdiparams.info").write_bytes(b"\x80\x02}q\x00.")
    sources = [folder, folder / program, folder / "model.pdiparams", folder / "model"]
    assert {as_bytes(source) for source in sources} == {as_bytes(CORPUS / name)}


def test_programs_are_known_by_content_and_params_can_be_named(copy_of, tmp_path):
    folder = copy_of(COMBINED)
    (folder / "__model__").rename(folder / "net.bin")
    (folder / "__params__").rename(tmp_path / "elsewhere")
    with pytest.raises(paddleops.Error, match=r"its weights are missing.*--params"):
        paddleops.convert(folder)
    assert as_bytes(folder, params=tmp_path / "elsewhere") == as_bytes(CORPUS / COMBINED)


def test_a_folder_with_several_models_or_none(copy_of, tmp_path):
    folder = copy_of(PDMODEL)
    shutil.copy(folder / "model.pdmodel", folder / "other.pdmodel")
    with pytest.raises(paddleops.Error, match=r"model\.pdmodel, other\.pdmodel\. Name one"):
        paddleops.convert(folder)
    (tmp_path / "empty").mkdir()
    with pytest.raises(paddleops.Error, match="no Paddle program"):
        paddleops.convert(tmp_path / "empty")


def test_a_missing_weight_is_named(copy_of):
    folder = copy_of(SEPARATE)
    (folder / "fc_0.w_0").unlink()
    with pytest.raises(paddleops.Error, match=r"missing: 'fc_0\.w_0'"):
        paddleops.convert(folder)


@pytest.mark.parametrize(
    ("name", "file"),
    [(SEPARATE, "fc_0.w_0"), (COMBINED, "__params__"), (PIR, "model.pdiparams")],
)
def test_weights_cut_short_anywhere_are_refused(copy_of, name, file):
    path = copy_of(name) / file
    content = path.read_bytes()
    for length in [*range(min(len(content), 80)), len(content) - 1]:
        path.write_bytes(content[:length])
        with pytest.raises(paddleops.Error, match=f"{file}: .*cut short"):
            paddleops.convert(path.parent)


def test_a_program_cut_short_is_refused(copy_of):
    path = copy_of(COMBINED) / "__model__"
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(paddleops.Error, match="__model__: it is damaged or cut short"):
        paddleops.convert(path.parent)


def test_weights_of_another_model_are_refused_by_name_and_shape():
    with pytest.raises(
        paddleops.Error, match=r"shape \[.*\] for the weight 'linear_0\..*another model"
    ):
        paddleops.convert(CORPUS / PIR, params=CORPUS / COMBINED / "__params__")


def test_a_weights_name_cannot_leave_the_folder(copy_of):
    folder = copy_of(SEPARATE)
    content = (folder / "__model__").read_bytes()
    (folder / "__model__").write_bytes(content.replace(b"fc_0.w_0", b"../0.w_0"))
    (folder / "fc_0.w_0").rename(folder.parent / "0.w_0")
    with pytest.raises(paddleops.Error, match="outside the model's folder"):
        paddleops.convert(folder)


def test_a_training_program_is_told_apart(copy_of):
    path = copy_of(COMBINED) / "__model__"
    edit_program(path, lambda block: block.ops.add(type=b"adam"))
    with pytest.raises(paddleops.Error, match=r"training program.*adam.*save_inference_model"):
        paddleops.convert(path)


def test_control_characters_in_names_are_escaped(copy_of):
    path = copy_of(COMBINED) / "__model__"
    edit_program(path, lambda block: block.ops.add(type=b"\x1b[2Jzig"))
    with pytest.raises(paddleops.Error, match=r"\\x1b\[2Jzig x1"):
        paddleops.convert(path)


def test_no_call_stack_reaches_the_output():
    assert b".py" not in as_bytes(CORPUS / SEPARATE)


def test_a_newer_pir_version_is_tried_and_named_if_it_fails(copy_of):
    path = copy_of(PIR) / "model.json"
    document = json.loads(path.read_text())
    document["base_code"]["version"] = 9
    path.write_text(json.dumps(document))
    assert as_bytes(path) == as_bytes(CORPUS / PIR)
    for damage in ({"#": "1.zig"}, {"A": [{"N": "zag", "AT": {"#": "0.a_i32", "D": 1}}]}, {"I": 3}):
        damaged = json.loads(json.dumps(document))
        damaged["program"]["regions"][0]["blocks"][0]["ops"][-2] |= damage
        path.write_text(json.dumps(damaged))
        with pytest.raises(paddleops.Error, match="PIR version 9"):
            paddleops.convert(path)
