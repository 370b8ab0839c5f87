"""Damage models at random. Each must convert to a valid file or be refused with an Error.

    python tests/tools/fuzzing.py COUNT [--seed N] [FOLDER ...]

Each FOLDER holds a small model, to be used in place of ours. The run has 1 GB of memory, an input
5 s of CPU time; faults are printed with the number that `--first N` repeats.
"""

import argparse
import io
import json
import logging
import random
import signal
import sys
import tarfile
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from pathlib import Path

import onnx

import paddleops
from paddleops.converter.base.errors import InternalError
from paddleops.converter.formats import program_desc_proto
from paddleops.converter.formats.sniffing import PROGRAMS, Kind, kind_of

ROOT = Path(__file__).parents[2]
CORPUS = ROOT / "tests" / "corpus"
# What the test suite damages. It is fixed, so that a new recording does not change every input.
SAMPLE = """control-1x-nested-dynamic-rnn control-3x-list-pop control-cond-nested
    core-chain-saved-attention core-conv2d-saved-depthwise detection-multiclass_nms-plain
    detection-roi_align-sampling-ratio models-1x-senta-cnn ops-2x-getitem-reverse
    ops-2x-gru-bidirectional-two-layers ops-2x-interpolate-bilinear-scale ops-2x-while-break
    ops-3x-batch_norm-2d ops-3x-linear-3d ops-3x-setitem-step ops-3x-while-break
    sequence-lod_flow-three-levels slim-ptq2x-cnn""".split()
INTEGERS = [0, 1, -1, 2, -2, 3, 4, 5, 7, 65, 1000, 10**6, 10**9, 2**31 - 1, -(2**31)]
WIDE_INTEGERS = [2**40, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -1.0, 0.5, 1e-30, 1e30, 1e9, float("inf"), float("nan")]
TEXTS = ["", "x", "../x", "/x", "a\nb", "\x1b[2J", "\0", "汉", "x.lod0", "n" * 300]
JSON_VALUES = [*INTEGERS, *WIDE_INTEGERS, 10**30, *FLOATS, *TEXTS, "\ud800", None, True, [], {}]
# What `load` says of an exception that no reader expected.
LAST_RESORT = "it is not a well-formed model"


def load_model(path):
    """A model's files by name, each with its kind. `path` is a folder or a lone program."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    kinds = {file: kind_of(file) for file in files if file.is_file()}
    return {
        file.name: (kind, file.read_bytes())
        for file, kind in kinds.items()
        if kind in (*PROGRAMS, Kind.TENSORS) or file.name == "weights.npz"
    }


def own_models(names=SAMPLE):
    paths = [*(CORPUS / name for name in names), *(ROOT / "models").glob("*.json")]
    return [load_model(path) for path in sorted(paths)]


def damaged_bytes(content, rng):
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5])):
        # Headers are at the start, and a zip file's index at the end.
        at = rng.randrange(min(len(data), rng.choice([40, 10**9])) + 1)
        at = max(len(data) - at, 0) if rng.random() < 0.1 else at
        length = rng.choice([1, 1, 2, 4, 8, 50])
        match rng.randrange(6):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + length]
            case 2:
                data[at:at] = data[at : at + length]
            case 3:
                data[at : at + length] = rng.choice([b"\0", b"\xff", b"\x7f", b"9"]) * length
            case _:
                data[at : at + 1] = rng.randbytes(1)
    return bytes(data)


def _json_places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _json_places(node[key])


def damaged_json(content, rng):
    document = json.loads(content)
    places = list(_json_places(document))
    numbers = [(node, key) for node, key in places if type(node[key]) in (int, float)]
    node, key = rng.choice(places)
    match rng.randrange(7):
        case 0:
            del node[key]
        case 1:
            other, other_key = rng.choice(places)
            node[key] = json.loads(json.dumps(other[other_key]))
        case 2:
            node[key] = [node[key]] * rng.choice([1, 2, 40])
        case 3:
            node[key] = rng.choice(JSON_VALUES)
        case _:
            node, key = rng.choice(numbers)
            node[key] = rng.choice(INTEGERS + WIDE_INTEGERS)
    return json.dumps(document).replace("Infinity", "1e999").encode()


def _messages(message):
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for inner in [value] if hasattr(value, "ListFields") else value:
                # Most attributes are bookkeeping.
                if not getattr(inner, "name", b"").startswith((b"op_", b"use_")):
                    yield from _messages(inner)


def _field_value(field, texts, rng):
    match field.cpp_type:
        case field.CPPTYPE_STRING:
            return rng.choice(texts) if rng.random() < 0.7 else rng.choice(TEXTS).encode()
        case field.CPPTYPE_BOOL:
            return rng.random() < 0.5
        case field.CPPTYPE_INT32:
            return rng.choice(INTEGERS)
        case field.CPPTYPE_INT64:
            return rng.choice(INTEGERS + WIDE_INTEGERS)
    return rng.choice(FLOATS)


def damaged_program_desc(content, rng):
    program = program_desc_proto.parse("Program", content)
    places = [(owner, *pair) for owner in _messages(program) for pair in owner.ListFields()]
    texts = [value for _, _, value in places if isinstance(value, bytes)]
    owner, field, value = rng.choice(places)
    if rng.random() < 0.1 or hasattr(value, "ListFields"):
        owner.ClearField(field.name)
    elif not hasattr(value, "append"):
        setattr(owner, field.name, _field_value(field, texts, rng))
    elif rng.random() < 0.2:
        del value[rng.randrange(len(value))]
    elif field.message_type or rng.random() < 0.2:
        value.append(rng.choice(value))
    else:
        value[rng.randrange(len(value))] = _field_value(field, texts, rng)
    return program.SerializeToString()


def damaged_tensor_header(content, rng):
    end = 20 + int.from_bytes(content[16:20], "little")
    tensor = program_desc_proto.parse("Tensor", content[20:end])
    if rng.random() < 0.5:
        tensor.dtype = rng.randrange(26)
    else:
        tensor.dims.insert(rng.randint(0, len(tensor.dims)), rng.choice(INTEGERS + WIDE_INTEGERS))
    header = tensor.SerializeToString()
    return content[:16] + len(header).to_bytes(4, "little") + header + content[end:]


def packed(files, form):
    """An archive's bytes. `form` is zip, or tar's compression: "", gz, bz2 or xz."""
    buffer = io.BytesIO()
    if form == "zip":
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()
    with tarfile.open(fileobj=buffer, mode=f"w:{form}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


STRUCTURAL = {
    Kind.PROGRAM_DESC: damaged_program_desc,
    Kind.JSON_PROGRAM: damaged_json,
    Kind.TENSORS: damaged_tensor_header,
}


def damaged_source(model, folder, rng):
    files = {name: content for name, (_, content) in model.items()}
    name = program = next(name for name, (kind, _) in model.items() if kind in PROGRAMS)
    if rng.random() < 0.03:
        name = program = "archive"
        files = {name: damaged_bytes(packed(files, rng.choice(["", "gz", "zip"])), rng)}
    else:
        name = rng.choice(list(model)) if rng.random() < 0.4 else name
        damage = rng.choice([damaged_bytes, *[STRUCTURAL.get(model[name][0], damaged_bytes)] * 2])
        files[name] = damage(files[name], rng)
    for old in folder.iterdir():
        old.unlink()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder / program if program == "archive" or rng.random() < 0.8 else folder


def outcome(models, seed, number, folder):
    rng = random.Random(f"{seed} {number}")
    try:
        model = paddleops.convert(damaged_source(rng.choice(models), folder, rng))
    except paddleops.Error as error:
        assert not isinstance(error.__cause__, MemoryError), f"out of memory: {error}"
        assert not isinstance(error, InternalError), str(error)
        assert LAST_RESORT not in str(error), f"{error.__cause__!r} has no message of its own"
        return "refused"
    onnx.checker.check_model(model, full_check=True)
    return "converted"


class _TooSlow(BaseException):
    pass


def _stop(*_):
    raise _TooSlow


def main():
    import resource

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0)
    args = parser.parse_intermixed_args()
    models = list(map(load_model, args.folders)) or own_models(CORPUS.iterdir())
    logging.disable()
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    signal.signal(signal.SIGPROF, _stop)
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(args.first, args.first + args.count):
            signal.setitimer(signal.ITIMER_PROF, 5)
            try:
                counts[outcome(models, args.seed, number, Path(folder))] += 1
            except (Exception, _TooSlow):
                counts["faults"] += 1
                print(f"FAULT {number}: {traceback.format_exc(-8)}", flush=True)
            if counts.total() % 1000 == 0 or counts.total() == args.count:
                print(dict(counts), f"in {time.process_time():.0f} s of CPU time", flush=True)
    sys.exit(counts["faults"] > 0)


if __name__ == "__main__":
    main()
