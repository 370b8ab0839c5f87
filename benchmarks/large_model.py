"""Convert a 2.4 GB model, and print the command's peak memory and time.

    python benchmarks/large_model.py [--fp16 or other flags of paddleops-convert]

The model has one embedding table of 1.2 GB and 72 layers of 16.8 MB. It needs 5 GB of disk.
"""

import json
import math
import resource
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

WIDTH, WORDS, LAYERS = 2048, 147_000, 72
# In the order of their names, as Paddle's combined file has them.
SHAPES = {"embedding": (WORDS, WIDTH), **{f"layer{n:02}": (WIDTH, WIDTH) for n in range(LAYERS)}}
_FLOAT32 = 5
_ROWS_AT_ONCE = 1000


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def write_weights(path):
    rows = np.random.default_rng(0).standard_normal((_ROWS_AT_ONCE, WIDTH), np.float32)
    rows /= math.sqrt(WIDTH)
    with path.open("wb") as file:
        for shape in SHAPES.values():
            description = bytes([8, _FLOAT32]) + b"".join(b"\x10" + varint(n) for n in shape)
            file.write(struct.pack("<IQII", 0, 0, 0, len(description)) + description)
            for start in range(0, shape[0], _ROWS_AT_ONCE):
                file.write(rows[: shape[0] - start].data)


def write_program(path):
    ops = []

    def result(shape, dtype="f32"):
        kind = {"#": "0.t_dtensor", "D": [{"#": f"0.t_{dtype}"}, shape]}
        return {"%": len(ops) + 1, "TT": kind}

    def parameter(name):
        ops.append({"#": "p", "A": [0, 1, 1, name], "O": result(SHAPES[name])})
        return len(ops)

    def call(op_type, *operands, gives=((-1, WIDTH),), **attributes):
        named = [{"N": name, "AT": {"#": "0.a_str", "D": x}} for name, x in attributes.items()]
        inputs = [{"%": operand} for operand in operands]
        ops.append({"#": f"1.{op_type}", "A": named, "I": inputs, "O": [result(*gives)]})
        return len(ops)

    x = call("embedding", call("data", gives=([-1], "i64"), name="ids"), parameter("embedding"))
    for name in list(SHAPES)[1:]:
        x = call("tanh", call("matmul", x, parameter(name)))
    call("fetch", x, name="y", col=0)
    program = {"regions": [{"blocks": [{"args": [], "ops": ops}]}]}
    path.write_text(json.dumps({"base_code": {"magic": "pir", "version": 4}, "program": program}))


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_program(folder / "model.json")
        write_weights(folder / "model.pdiparams")
        command = [Path(sys.executable).with_name("paddleops-convert"), folder / "model.json"]
        subprocess.run([*command, folder / "model.onnx", *sys.argv[1:]], check=True)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        read = (folder / "model.pdiparams").stat().st_size
        written = sum(file.stat().st_size for file in folder.glob("model.onnx*"))
    print(f"{read / 1e9:.2f} GB read, {written / 1e9:.2f} GB written")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"peak memory {peak / 1e6:.0f} MB, CPU time {usage.ru_utime + usage.ru_stime:.1f} s")


if __name__ == "__main__":
    main()
