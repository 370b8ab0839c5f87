"""Tell what a file is from its first bytes, and what to do about one that is no model."""

import re
from enum import Enum, auto
from pathlib import Path

from paddleops.converter.storage.archives import is_archive

_HEAD_BYTES = 4096


class Kind(Enum):
    PROGRAM_DESC = auto()
    JSON_PROGRAM = auto()
    JSON = auto()
    TENSORS = auto()
    # From here on, in the order in which they best explain a folder with no program.
    PICKLE = auto()
    SAFETENSORS = auto()
    LITE = auto()
    ARCHIVE = auto()
    OTHER_ARCHIVE = auto()
    LFS_POINTER = auto()
    ONNX = auto()
    WEB_PAGE = auto()
    EMPTY = auto()
    UNKNOWN = auto()


PROGRAMS = (Kind.PROGRAM_DESC, Kind.JSON_PROGRAM)
EXPORT_ADVICE = (
    "Export the model with paddle.jit.save or save_inference_model (in PaddleOCR, "
    "PaddleDetection and the other suites, tools/export_model.py), and convert what that writes."
)
ADVICE = {
    Kind.TENSORS: "it holds weights, not a program. Name the program, and this file with --params.",
    Kind.PICKLE: "it is a Python pickle, such as a training checkpoint, and is never loaded. "
    + EXPORT_ADVICE,
    Kind.SAFETENSORS: "it is a safetensors file: a checkpoint's weights, with no program. If the "
    "model is Paddle's, load it there, export it with paddle.jit.save, and convert what that "
    "writes. If it is PyTorch's, as most on Hugging Face are, use torch.onnx.export.",
    Kind.LITE: "it is a Paddle Lite model, compiled for one kind of device. "
    "Convert the model that paddle_lite_opt made it from.",
    Kind.ARCHIVE: "it is an archive. Name it as the source, or unpack it first.",
    Kind.OTHER_ARCHIVE: "it is a RAR, 7z or Zstandard archive. Unpack it first.",
    Kind.LFS_POINTER: "it is a Git LFS pointer, not the file itself. "
    "Fetch the file with `git lfs pull`.",
    Kind.ONNX: "it is an ONNX model already. `paddleops inspect` describes it, "
    "`paddleops run` runs it, and `paddleops validate SOURCE MODEL` checks it against its "
    "Paddle model.",
    Kind.WEB_PAGE: "it is a web page, probably what a failed download left. "
    "Download it again, from the link to the raw file.",
    Kind.EMPTY: "it is empty, or cut short. Copy or download it again.",
}

_SIGNATURES = {
    # The length of a JSON header, and its start. It comes first, since a length can look like
    # the start of any other kind.
    Kind.SAFETENSORS: rb'(?s)(?!\0{4}).{4}\0{4}\{\s*["}]',
    # The first block: its length, its index 0 and its parent.
    Kind.PROGRAM_DESC: rb"\x0a[\x80-\xff]{0,4}[\x00-\x7f]\x08\x00\x10[\xff\x00]",
    # Version 0, and a count of LoD levels.
    Kind.TENSORS: rb"\0{4}[\0-\x08]\0{7}|\0{1,11}\Z",
    Kind.PICKLE: rb"\x80[\x02-\x05]|\(dp\d+\n|ccopy_reg\n",
    # The format's version, and that of the optimiser as text.
    Kind.LITE: rb"[\0-\x02]\0(v?\d+\.\d|[0-9a-f]{7})",
    Kind.OTHER_ARCHIVE: rb"Rar!|7z\xbc\xaf|\x28\xb5\x2f\xfd",
    Kind.LFS_POINTER: rb"version https://git-lfs",
    # The IR version, and one of the fields that can follow it.
    Kind.ONNX: rb"\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a]",
    Kind.WEB_PAGE: rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|!--|html|head|body|\?xml|error)",
    Kind.EMPTY: rb"(\xef\xbb\xbf)?\s{0,64}\Z",
    # A comment is not JSON, but the parser can say where it is.
    Kind.JSON: rb"[\s\x00\xef\xbb\xbf\xfe\xff]*([{\[]|/\0*[/*])",
}
_PROGRAM_KEY = re.compile(rb'"(base_code|vars)"\s*:|"ops"\s*:\s*\[\s*{')
_BY_SUFFIX = {".nb": Kind.LITE, ".json": Kind.JSON}


def kind_of(file: Path) -> Kind:
    with file.open("rb") as reader:
        head = reader.read(_HEAD_BYTES)
    matches = (kind for kind, signature in _SIGNATURES.items() if re.match(signature, head))
    kind = next(matches, Kind.ARCHIVE if is_archive(head) else _BY_SUFFIX.get(file.suffix))
    if kind is Kind.JSON and (
        file.name == "program.json" or _PROGRAM_KEY.search(head.replace(b"\0", b""))
    ):
        return Kind.JSON_PROGRAM
    return kind or Kind.UNKNOWN
