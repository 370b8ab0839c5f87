"""Files made to do harm: nothing runs, nothing outside is read, and limits hold."""

import io
import json
import pickle
import shutil
import tarfile
import zipfile

import numpy as np
import pytest

import paddleops
from paddleops.converter.base import limits
from paddleops.converter.formats import program_desc_proto
from support.programs import COMBINED, CORPUS, PIR, SEPARATE, as_bytes, copy_of, saved, step, var
from tools import fuzzing

HUGE = 10**9


@pytest.mark.slow
def test_damaged_models_are_converted_or_refused(tmp_path):
    models = fuzzing.own_models()
    outcomes = [fuzzing.outcome(models, 0, number, tmp_path) for number in range(200)]
    assert set(outcomes) == {"converted", "refused"}


def with_params(folder, name="weights.npz"):
    ops = [step("relu", {"X": "w"}, {"Out": "y"})]
    return saved({"params": name, "ops": ops}, folder)


def test_no_pickle_is_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    checkpoint = tmp_path / "best.pdparams"
    checkpoint.write_bytes(pickle.dumps(Trap()))
    np.savez(tmp_path / "weights.npz", w=np.array([Trap()]))
    program = with_params(tmp_path)
    attempts = [(checkpoint, None), (CORPUS / PIR, checkpoint), (program, checkpoint)]
    for source, params in [*attempts, (program, None)]:
        with pytest.raises(paddleops.Error, match="pickle"):
            paddleops.convert(source, params=params)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("name", ["../w.npz", "..\\w.npz", "/w.npz", "C:w.npz", "link.npz"])
def test_params_stay_in_the_folder(tmp_path, name):
    np.savez(tmp_path / "w.npz", w=np.ones(1))
    (tmp_path / "net").mkdir()
    (tmp_path / "net" / "link.npz").symlink_to(tmp_path / "w.npz")
    with pytest.raises(paddleops.Error, match="outside the model's folder"):
        paddleops.convert(with_params(tmp_path / "net", name))


@pytest.mark.parametrize(
    ("name", "file"), [(SEPARATE, "fc_0.w_0"), (COMBINED, "__params__"), (PIR, "model.json")]
)
def test_a_link_may_not_leave_the_folder(tmp_path, name, file):
    folder = copy_of(name, tmp_path)
    (folder / file).symlink_to((folder / file).rename(tmp_path / "outside"))
    with pytest.raises(paddleops.Error, match=f"{file}: it is a link that leads outside"):
        paddleops.convert(folder)


def test_the_links_of_hugging_faces_cache_are_followed(tmp_path):
    snapshot = tmp_path / "snapshots" / "0a1b"
    snapshot.mkdir(parents=True)
    for blob in shutil.copytree(CORPUS / PIR, tmp_path / "blobs").iterdir():
        (snapshot / blob.name).symlink_to(blob)
    assert as_bytes(snapshot) == as_bytes(CORPUS / PIR)


def test_no_outside_file_is_copied_as_a_companion(tmp_path):
    folder = copy_of(PIR, tmp_path)
    (tmp_path / "private").write_text("PostProcess: {character_dict: [private]}")
    for name in ("inference.yml", "scaler.pkl"):
        (folder / name).symlink_to(tmp_path / "private")
    paddleops.convert(folder, f"{tmp_path}/out/")
    (written,) = (tmp_path / "out").iterdir()
    assert b"private" not in written.read_bytes()


@pytest.mark.parametrize("form", ["", "zip"])
def test_a_member_may_not_leave_the_archive(tmp_path, form):
    (tmp_path / "net").write_bytes(fuzzing.packed({"a/../../__model__": b""}, form))
    with pytest.raises(paddleops.Error, match="outside the model's folder"):
        paddleops.convert(tmp_path / "net")


def test_a_link_in_an_archive_means_another_member_or_nothing(tmp_path):
    def archive_linking_to(target):
        with tarfile.open(tmp_path / "net.tar", "w") as archive:
            archive.add(CORPUS / COMBINED / "__model__", "net/__model__")
            archive.add(CORPUS / COMBINED / "__params__", "store/0")
            link = tarfile.TarInfo("net/__params__")
            link.type, link.linkname = tarfile.SYMTYPE, str(target)
            archive.addfile(link)
        return tmp_path / "net.tar"

    assert as_bytes(archive_linking_to("../store/0")) == as_bytes(CORPUS / COMBINED)
    with pytest.raises(paddleops.Error, match="its weights are missing"):
        paddleops.convert(archive_linking_to(CORPUS / COMBINED / "__params__"))


def test_what_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "unpacked_bytes", lambda packed: 100 * packed)
    for form in ("gz", "zip"):
        (tmp_path / form).write_bytes(fuzzing.packed({"__model__": bytes(10**6)}, form))
    np.savez_compressed(tmp_path / "weights.npz", w=np.zeros(10**6))
    for source in (tmp_path / "gz", tmp_path / "zip", with_params(tmp_path)):
        with pytest.raises(paddleops.Error, match="bytes when unpacked, which is the limit"):
            paddleops.convert(source)


def test_sizes_that_a_file_only_declares_are_refused(tmp_path):
    header = io.BytesIO()
    fields = {"descr": "<f4", "fortran_order": False, "shape": (HUGE, HUGE)}
    np.lib.format.write_array_header_1_0(header, fields)
    with zipfile.ZipFile(tmp_path / "weights.npz", "w") as archive:
        archive.writestr("w.npy", header.getvalue())
    with pytest.raises(paddleops.Error, match=r"weights\.npz: there is not enough memory"):
        paddleops.convert(with_params(tmp_path))

    tensor = program_desc_proto.parse("Tensor", b"\x08\x05")
    tensor.dims.append(HUGE)
    description = tensor.SerializeToString()
    (tmp_path / "huge").write_bytes(bytes(16) + bytes([len(description), 0, 0, 0]) + description)
    with pytest.raises(paddleops.Error, match="it has 28 bytes, and needs at least 4000000028"):
        paddleops.convert(CORPUS / COMBINED, params=tmp_path / "huge")


def test_a_program_that_is_too_long_is_not_read(tmp_path):
    with (tmp_path / "program.json").open("wb") as file:
        file.write(b"{")
        file.truncate(limits.JSON_BYTES + 1)
    with pytest.raises(paddleops.Error, match="more than 67,108,864 bytes"):
        paddleops.convert(tmp_path)
    (tmp_path / "program.json").write_text("[" + "[]," * limits.JSON_CONTAINERS)
    with pytest.raises(paddleops.Error, match="more than 3,000,000 arrays and objects"):
        paddleops.convert(tmp_path)


def test_blocks_nested_too_deeply(tmp_path):
    path = copy_of(PIR, tmp_path) / "model.json"
    document = json.loads(path.read_text())
    inner = []
    for _ in range(limits.NESTING + 1):
        regions = [{"blocks": [{"args": [], "ops": inner}]}]
        inner = [{"#": "1.if", "A": [], "I": [{"%": 0}], "O": [], "regions": regions}]
    document["program"]["regions"][0]["blocks"][0]["ops"] += inner
    path.write_text(json.dumps(document))
    with pytest.raises(paddleops.Error, match="32 levels of nested blocks"):
        paddleops.convert(path)


@pytest.mark.parametrize("name", ["", "\ud800", "a\0"])
def test_a_name_that_onnx_cannot_hold(tmp_path, name):
    path = copy_of(PIR, tmp_path) / "model.json"
    path.write_text(path.read_text().replace('"x"', json.dumps(name)))
    with pytest.raises(paddleops.Error, match="is not a name"):
        paddleops.convert(path)


def test_a_saved_feed_with_lod_and_no_rows(tmp_path):
    path = copy_of(SEPARATE, tmp_path) / "__model__"
    message = program_desc_proto.parse("Program", path.read_bytes())
    for variable in message.blocks[0].vars:
        variable.type.dense.tensor.ClearField("dims")
    path.write_bytes(message.SerializeToString())
    with pytest.raises(paddleops.Error, match="LoD needs a dimension for its rows"):
        paddleops.convert(path)


def test_a_config_nested_too_deeply_is_left_out(tmp_path, caplog):
    folder = copy_of(PIR, tmp_path)
    (folder / "inference.yml").write_text("[" * 100)
    assert as_bytes(folder) == as_bytes(CORPUS / PIR)
    assert "32 levels of nesting" in caplog.text


@pytest.mark.parametrize(
    ("x", "op_type", "slots", "attrs", "limit"),
    [
        (var("x", [1] * 33), "relu", ["X"], {}, "32 dimensions"),
        (var("x", [1], lod_level=HUGE), "relu", ["X"], {}, "8 LoD levels"),
        (var("x", [HUGE] * 3), "relu", ["X"], {}, "elements"),
        (var("x", [-1]), "split", ["X"], {"num": HUGE}, "10,000 results"),
        (var("x", [HUGE], "int32"), "reshape2", ["X", "Shape"], {}, "10,000 numbers"),
        (var("x", [1]), "tril_indices", [], {"rows": HUGE, "cols": 2}, "constants to compute"),
        (var("x", [1, 1]), "spectral_norm", ["Weight", "U", "V"], {"power_iters": HUGE}, "nodes"),
    ],
)
def test_huge_numbers_are_refused(x, op_type, slots, attrs, limit):
    op = {"type": op_type, "inputs": dict.fromkeys(slots, "x"), "attrs": attrs}
    with pytest.raises(paddleops.Error, match=f"{limit}, which is the limit"):
        paddleops.convert({"vars": [x], "ops": [op]})


@pytest.mark.parametrize(
    "doubling",
    [
        step("concat", {"X": ["w", "w"]}, {"Out": "w"}),
        step("elementwise_add", {"X": "w", "Y": "w"}, {"Out": "w"}),
    ],
    ids=["memory", "time"],
)
def test_folding_stops_short_of_doubling_without_end(doubling):
    program = {"vars": [var("w", [100], value=[1] * 100)], "ops": [doubling] * 40}
    assert paddleops.convert(program).ByteSize() < 100_000


def test_a_path_cannot_forge_a_line_of_the_message(tmp_path):
    with pytest.raises(paddleops.Error, match=r"a\\nError: b: there is no such file"):
        paddleops.convert(tmp_path / "a\nError: b")
