"""A safetensors file gets its own advice, wherever it is met."""

import pytest

import paddleops
from support.programs import CORPUS, PDMODEL, convolution, copy_of

ADVICE = "model.safetensors: it is a safetensors file"


def write(folder, length=64):
    header = b'{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}'.ljust(length)
    path = folder / "model.safetensors"
    path.write_bytes(length.to_bytes(8, "little") + header + bytes(4))
    return path


# These lengths start as a pickle, an ONNX file and JSON do.
@pytest.mark.parametrize("length", [64, 0x0480, 0x120808, ord("{")])
def test_as_the_source_or_in_its_folder(tmp_path, length):
    (tmp_path / "config.json").write_text("{}")
    for source in (write(tmp_path, length), tmp_path):
        with pytest.raises(paddleops.Error, match=ADVICE):
            paddleops.convert(source)


@pytest.mark.parametrize("source", [CORPUS / PDMODEL, convolution()], ids=["saved", "typed"])
def test_as_the_weights(tmp_path, source):
    with pytest.raises(paddleops.Error, match=ADVICE):
        paddleops.convert(source, params=write(tmp_path))


def test_beside_a_program_that_has_no_weights(tmp_path):
    folder = copy_of(PDMODEL, tmp_path)
    (folder / "model.pdiparams").unlink()
    write(folder)
    with pytest.raises(paddleops.Error, match=f"weights are missing.*\n.*{ADVICE}"):
        paddleops.convert(folder)
