"""Models as they are downloaded."""

import gzip
import shutil
import tempfile

import numpy as np
import pytest

import paddleops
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
