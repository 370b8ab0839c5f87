"""Models as they are downloaded."""

import gzip
import shutil
import tarfile
import tempfile

import numpy as np
import pytest

import paddleops
from paddleops.converter.base import limits
from support.harness import floats
from support.programs import COMBINED, CORPUS, PDMODEL, PIR, SEPARATE, as_bytes, convolution, saved
from tools.fuzzing import packed


def members(name, folder):
    return {f"{folder}/{path.name}": path.read_bytes() for path in (CORPUS / name).iterdir()}


@pytest.mark.parametrize("form", ["", "gz", "bz2", "xz", "zip"])
@pytest.mark.parametrize("name", [SEPARATE, COMBINED, PDMODEL, PIR])
def test_an_archive_gives_the_same_model(tmp_path, name, form):
    files = members(name, "./模型 v1")
    shadows = {f"__MACOSX/{file}": content for file, content in files.items()}
    (tmp_path / "download").write_bytes(packed(shadows | files, form))
    assert as_bytes(tmp_path / "download") == as_bytes(CORPUS / name)


def test_every_command_reads_one_and_nothing_is_left(tmp_path, monkeypatch):
    scratch, archive, output = tmp_path / "scratch", tmp_path / "net.tar.gz", tmp_path / "out"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    config = b"PostProcess: {character_dict: [a, b]}"
    archive.write_bytes(packed(members(PIR, "net") | {"net/inference.yml": config}, "gz"))
    assert paddleops.inspect(archive)["source"] == str(archive / "net" / "model.json")
    paddleops.convert(archive, f"{output}/", external_data=True)
    assert paddleops.validate(archive, output / "inference.onnx").ok
    assert (output / "inference.yml").read_bytes() == config
    assert [entry.value for entry in paddleops.convert(archive).metadata_props] == ["a\nb"]
    assert not list(scratch.iterdir())
    with pytest.raises(paddleops.Error, match="one of the input files"):
        paddleops.convert(archive, archive)


def test_a_typed_program_with_its_npz(tmp_path):
    program = {**convolution(), "params": "weights.npz"}
    del program["vars"][1]["value"]
    (tmp_path / "net").mkdir()
    saved(program, tmp_path / "net")
    np.savez_compressed(tmp_path / "net" / "weights.npz", w=floats(4, 2, 3, 3))
    archive = shutil.make_archive(str(tmp_path / "net"), "zip", tmp_path, "net")
    assert as_bytes(archive) == as_bytes(convolution())


def test_a_path_goes_on_into_an_archive_of_several_models(tmp_path):
    archive = tmp_path / "ocr.zip"
    archive.write_bytes(packed(members(PIR, "det") | members(COMBINED, "rec"), "zip"))
    with pytest.raises(paddleops.Error, match=r"several programs: det.model\.json, rec.__model__"):
        paddleops.convert(archive)
    assert as_bytes(archive / "rec") == as_bytes(CORPUS / COMBINED)
    with pytest.raises(paddleops.Error, match=r"ocr\.zip: it is an archive\. Name it"):
        paddleops.convert(tmp_path)


@pytest.mark.parametrize("form", ["", "gz", "zip"])
def test_a_download_cut_short(tmp_path, form):
    (tmp_path / "net").write_bytes(packed(members(PIR, "net"), form)[:600])
    with pytest.raises(paddleops.Error, match="net: the archive is damaged or cut short"):
        paddleops.convert(tmp_path / "net")


def test_a_compressed_file_that_is_no_archive(tmp_path):
    (tmp_path / "model.gz").write_bytes(gzip.compress(b"{}"))
    with pytest.raises(paddleops.Error, match="not a tar archive"):
        paddleops.convert(tmp_path / "model.gz")


def test_a_wrong_checksum_is_refused(tmp_path):
    content = bytearray(packed(members(PIR, "net"), "gz"))
    content[-8] ^= 1
    (tmp_path / "net").write_bytes(content)
    with pytest.raises(paddleops.Error, match=r"damaged or cut short \(CRC"):
        paddleops.convert(tmp_path / "net")


def test_weights_may_be_in_an_archive_of_their_own(tmp_path):
    archive = tmp_path / "weights.tar"
    archive.write_bytes(packed(members(COMBINED, "net"), ""))
    params = archive / "net" / "__params__"
    assert as_bytes(CORPUS / COMBINED, params=params) == as_bytes(CORPUS / COMBINED)
    with pytest.raises(paddleops.Error, match="one of the input files"):
        paddleops.convert(CORPUS / COMBINED, archive, params=params)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"v2.pdmodel": "model.pdmodel"}, r"zip.v2\.pdmodel: its weights are missing"),
        ({"v2.pdmodel": "model.pdmodel", "v1.pdiparams": "model.pdiparams"}, r"zip.v1\.pdiparams"),
        ({"a.pdiparams": "model.pdiparams"}, r"net\.zip: there is no Paddle program"),
        ({"a.pdmodel": "model.pdmodel", "b.pdmodel": "model.pdmodel"}, r"zip.a\.pdmodel"),
    ],
)
def test_a_refusal_names_the_member_and_leaves_nothing(tmp_path, monkeypatch, files, message):
    scratch, archive = tmp_path / "scratch", tmp_path / "net.zip"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    contents = {name: (CORPUS / PDMODEL / file).read_bytes() for name, file in files.items()}
    archive.write_bytes(packed(contents, "zip"))
    with pytest.raises(paddleops.Error, match=message) as refusal:
        paddleops.convert(archive)
    assert "scratch" not in str(refusal.value)
    assert not list(scratch.iterdir())


def with_members(path, kind, names, target=""):
    with tarfile.open(path, "w") as archive:
        archive.add(CORPUS / COMBINED, "net")
        for name in names:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            archive.addfile(member)
    return path


def test_a_special_file_is_left_out(tmp_path):
    archive = with_members(tmp_path / "net.tar", tarfile.FIFOTYPE, ["net/inference.yml"])
    assert as_bytes(archive) == as_bytes(CORPUS / COMBINED)


def test_links_and_folders_count_towards_the_limits(tmp_path, monkeypatch):
    names = [f"{number}/a/b/c" for number in range(100)]
    archive = with_members(tmp_path / "net.tar", tarfile.LNKTYPE, names, "net/__model__")
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 200)
    with pytest.raises(paddleops.Error, match="more than 200 folders"):
        paddleops.convert(archive)
    monkeypatch.setattr(limits, "unpacked_bytes", lambda packed: packed)
    with pytest.raises(paddleops.Error, match="bytes when unpacked"):
        paddleops.convert(archive)


def test_a_header_that_is_too_long_is_not_read(tmp_path):
    (tmp_path / "net").write_bytes(packed({"x" * 2 * limits.MB: b""}, "gz"))
    with pytest.raises(paddleops.Error, match="header is too long"):
        paddleops.convert(tmp_path / "net")
