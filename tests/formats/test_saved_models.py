"""Finding and reading the files that Paddle saves."""

import json
import pickle
import shutil

import pytest

import paddleops
from paddleops.converter.formats import program_desc_proto
from support.programs import COMBINED, CORPUS, PDMODEL, PIR, SEPARATE, as_bytes, copy_of


def edit_program(path, edit):
    message = program_desc_proto.parse("Program", path.read_bytes())
    edit(message.blocks[0])
    path.write_bytes(message.SerializeToString())


@pytest.mark.parametrize(("name", "program"), [(PDMODEL, "model.pdmodel"), (PIR, "model.json")])
def test_a_folder_either_file_or_their_prefix(tmp_path, name, program):
    folder = copy_of(name, tmp_path)
    (folder / "config.json").write_text('{"layers": 2}')
    (folder / "model.pdiparams.info").write_bytes(b"\x80\x02}q\x00.")
    sources = [folder, folder / program, folder / "model.pdiparams", folder / "model"]
    assert {as_bytes(source) for source in sources} == {as_bytes(CORPUS / name)}


def test_programs_are_known_by_content_and_params_can_be_named(tmp_path):
    folder = copy_of(COMBINED, tmp_path)
    (folder / "__model__").rename(folder / "net.bin")
    (folder / "__params__").rename(tmp_path / "elsewhere")
    with pytest.raises(paddleops.Error, match=r"its weights are missing.*--params"):
        paddleops.convert(folder)
    assert as_bytes(folder, params=tmp_path / "elsewhere") == as_bytes(CORPUS / COMBINED)


def test_a_folder_with_several_models_or_none(tmp_path):
    folder = copy_of(PDMODEL, tmp_path)
    shutil.copy(folder / "model.pdmodel", folder / "other.pdmodel")
    with pytest.raises(paddleops.Error, match=r"model\.pdmodel, other\.pdmodel\. Name one"):
        paddleops.convert(folder)
    (tmp_path / "empty").mkdir()
    with pytest.raises(paddleops.Error, match="no Paddle program"):
        paddleops.convert(tmp_path / "empty")


def test_a_missing_weight_is_named(tmp_path):
    folder = copy_of(SEPARATE, tmp_path)
    (folder / "fc_0.w_0").unlink()
    with pytest.raises(paddleops.Error, match=r"missing: 'fc_0\.w_0'"):
        paddleops.convert(folder)


@pytest.mark.parametrize(
    ("name", "file"),
    [(SEPARATE, "fc_0.w_0"), (COMBINED, "__params__"), (PIR, "model.pdiparams")],
)
def test_weights_cut_short_anywhere_are_refused(tmp_path, name, file):
    path = copy_of(name, tmp_path) / file
    content = path.read_bytes()
    for length in [*range(min(len(content), 80)), len(content) - 1]:
        path.write_bytes(content[:length])
        with pytest.raises(paddleops.Error, match=f"{file}: .*cut short"):
            paddleops.convert(path.parent)


def test_a_program_cut_short_is_refused(tmp_path):
    path = copy_of(COMBINED, tmp_path) / "__model__"
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(paddleops.Error, match="__model__: it is damaged or cut short"):
        paddleops.convert(path.parent)


def test_weights_of_another_model_are_refused_by_name_and_shape():
    with pytest.raises(
        paddleops.Error, match=r"shape \[.*\] for the weight 'linear_0\..*another model"
    ):
        paddleops.convert(CORPUS / PIR, params=CORPUS / COMBINED / "__params__")


def test_a_weights_name_cannot_leave_the_folder(tmp_path):
    folder = copy_of(SEPARATE, tmp_path)
    content = (folder / "__model__").read_bytes()
    (folder / "__model__").write_bytes(content.replace(b"fc_0.w_0", b"../0.w_0"))
    (folder / "fc_0.w_0").rename(folder.parent / "0.w_0")
    with pytest.raises(paddleops.Error, match="outside the model's folder"):
        paddleops.convert(folder)


def test_in_a_combined_file_a_weights_name_is_no_path(tmp_path):
    path = copy_of(PDMODEL, tmp_path) / "model.pdmodel"
    path.write_bytes(path.read_bytes().replace(b"linear_0.", b"/../ar_0."))
    assert paddleops.inspect(path)["weights"] == paddleops.inspect(CORPUS / PDMODEL)["weights"]


def test_a_training_program_is_told_apart(tmp_path):
    path = copy_of(COMBINED, tmp_path) / "__model__"
    edit_program(path, lambda block: block.ops.add(type=b"adam"))
    with pytest.raises(paddleops.Error, match=r"training program.*adam.*save_inference_model"):
        paddleops.convert(path)


def test_a_training_program_of_paddle_3_is_told_apart(tmp_path):
    path = copy_of(CORPUS / "gradients-3.3.1-second-order", tmp_path) / "model.json"
    path.write_text(path.read_text().replace('"1.square_grad"', '"1.sgd_"'))
    with pytest.raises(paddleops.Error, match=r"training program.*sgd"):
        paddleops.convert(path)


def test_control_characters_in_names_are_escaped(tmp_path):
    path = copy_of(COMBINED, tmp_path) / "__model__"
    edit_program(path, lambda block: block.ops.add(type=b"\x1b[2J\nzig"))
    with pytest.raises(paddleops.Error, match=r"\\x1b\[2J\\nzig x1"):
        paddleops.convert(path)


def test_no_call_stack_reaches_the_output():
    assert b".py" not in as_bytes(CORPUS / SEPARATE)


def test_a_newer_pir_version_is_tried_and_named_if_it_fails(tmp_path):
    path = copy_of(PIR, tmp_path) / "model.json"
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


def other_values(path):
    """The weights of the same model from another run of training."""
    content = path.read_bytes()
    return content[:-1] + bytes([content[-1] ^ 1])


@pytest.mark.parametrize(
    ("program", "weights"),
    [
        ("model", "params"),
        ("model", "__params__"),
        ("__model__", "weights"),
        ("__model__", "epoch 30.bin"),
        ("__model__.infer", "__params__"),
        ("net_model", "net_params"),
        ("net.model", "net.params"),
        ("net.pdmodel", "net.pdparams"),
        ("renamed.pdmodel", "model.pdiparams"),
        (".pdmodel", ".pdiparams"),
        ("model", "saved/final"),
    ],
)
def test_weights_are_found_under_any_name_among_strays(tmp_path, program, weights):
    folder = copy_of(PDMODEL, tmp_path)
    (folder / weights).parent.mkdir(exist_ok=True)
    (folder / "model.pdiparams").rename(folder / weights)
    (folder / "model.pdmodel").rename(folder / program)
    shutil.copy(CORPUS / COMBINED / "__params__", folder / "old_params")
    shutil.copy(folder / program, folder / f"{program}.bak")
    (folder / f"._{program}").write_bytes(b"\0\5\26\7")
    (folder / "best.pdparams").write_bytes(pickle.dumps({}))
    assert as_bytes(folder) == as_bytes(folder / program) == as_bytes(CORPUS / PDMODEL)


def test_of_several_files_that_fit_the_name_decides_or_nothing_does(tmp_path):
    folder = copy_of(PDMODEL, tmp_path)
    program = (folder / "model.pdmodel").rename(folder / "net.model")
    weights = (folder / "model.pdiparams").rename(folder / "net.weights")
    (folder / "stale.weights").write_bytes(other_values(weights))
    assert as_bytes(program) == as_bytes(CORPUS / PDMODEL)
    weights.rename(folder / "final.weights")
    with pytest.raises(paddleops.Error, match=r"final\.weights, .*stale\.weights both.*--params"):
        paddleops.convert(program)


def test_lost_weights_are_not_replaced_by_a_neighbours(tmp_path):
    folder = copy_of(PDMODEL, tmp_path)
    program = shutil.copy(folder / "model.pdmodel", folder / "age.pdmodel")
    with pytest.raises(paddleops.Error, match=r"model\.pdiparams would fit, but goes with another"):
        paddleops.convert(program)
    (folder / "model.pdmodel").unlink()
    (folder / "age.pdiparams").write_bytes((folder / "model.pdiparams").read_bytes()[:-1])
    with pytest.raises(paddleops.Error, match=r"age\.pdiparams: it is cut short"):
        paddleops.convert(program)


def test_separate_weights_beside_a_combined_file(tmp_path):
    folder, expected = copy_of(SEPARATE, tmp_path), as_bytes(CORPUS / SEPARATE)
    bias, matrix = ((folder / name).read_bytes() for name in ("fc_0.b_0", "fc_0.w_0"))
    for harmless in (bias + matrix, matrix + bias, b"", pickle.dumps({})):
        (folder / "__params__").write_bytes(harmless)
        assert as_bytes(folder) == expected
    (folder / "__params__").write_bytes(bias + other_values(folder / "fc_0.w_0"))
    with pytest.raises(paddleops.Error, match=r"differ in 'fc_0\.w_0'"):
        paddleops.convert(folder)


def test_separate_weights_in_a_subfolder(tmp_path):
    folder = copy_of(SEPARATE, tmp_path)
    program = (folder / "__model__").rename(tmp_path / "__model__")
    assert as_bytes(program) == as_bytes(CORPUS / SEPARATE)


def test_a_weights_own_file_overrules_its_declared_shape(tmp_path, caplog):
    def widen(block):
        (weight,) = [variable for variable in block.vars if variable.name == b"fc_0.w_0"]
        weight.type.dense.tensor.dims[0] += 3

    folder = copy_of(SEPARATE, tmp_path)
    edit_program(folder / "__model__", widen)
    assert as_bytes(folder) == as_bytes(CORPUS / SEPARATE)
    assert "The file's shape is taken" in caplog.text


def test_a_model_some_folders_down(tmp_path):
    copy_of(PIR, tmp_path / "output")
    copy_of(PIR, tmp_path / ".cache")
    assert as_bytes(tmp_path) == as_bytes(CORPUS / PIR)


LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
WEB_PAGE = b"\n\n<!DOCTYPE html>\n<title>404</title>"


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("best.pdparams", pickle.dumps({}, 4), "training checkpoint.*paddle.jit.save"),
        ("best.pdopt", pickle.dumps({}, 2), "training checkpoint.*paddle.jit.save"),
        ("model", pickle.dumps({}, 0), "training checkpoint.*paddle.jit.save"),
        ("net.nb", b"\2\0v2.10".ljust(26, b"\0"), "Paddle Lite model"),
        ("net.onnx", as_bytes(CORPUS / PIR), "ONNX model already"),
        ("net.rar", b"Rar!\x1a\7", "Unpack it first"),
        ("inference.pdmodel", LFS_POINTER, "git lfs pull"),
        ("inference.json", WEB_PAGE, "web page"),
        ("net.tar", WEB_PAGE, "web page"),
        ("__model__", b"", "it is empty"),
        ("notes.txt", b"text", "A model has a __model__"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_the_wrong_file_gets_advice_alone_or_in_its_folder(tmp_path, name, content, advice):
    (tmp_path / name).write_bytes(content)
    for source in (tmp_path / name, tmp_path):
        with pytest.raises(paddleops.Error, match=advice):
            paddleops.convert(source)


@pytest.mark.parametrize(
    ("content", "advice"),
    [(LFS_POINTER, "git lfs pull"), (WEB_PAGE, "web page"), (pickle.dumps({}), "checkpoint")],
    ids=["pointer", "page", "pickle"],
)
@pytest.mark.parametrize(("name", "file"), [(SEPARATE, "fc_0.w_0"), (PIR, "model.pdiparams")])
def test_the_wrong_file_as_weights(tmp_path, name, file, content, advice):
    folder = copy_of(name, tmp_path)
    (folder / file).write_bytes(content)
    with pytest.raises(paddleops.Error, match=f"{file}: .*{advice}"):
        paddleops.convert(folder)
