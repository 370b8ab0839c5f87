"""Record a new case for `tests/corpus/` from real Paddle.

Run this with a Python that has the Paddle release that saved the model (1.8, 2.x or 3.x):

    python tests/tools/record_case.py saved/model.pdmodel tests/corpus/my-case small.npz large.npz

The model's whole folder is copied. Each .npz holds one run's inputs, with offsets as `x.lod0`.
With `--refused`, paddleops is expected to refuse the case, and an error from Paddle is recorded.
"""

import argparse
import json
import re
import shutil
from pathlib import Path

import numpy as np
import paddle

IS_1X = paddle.__version__.startswith("1.")
if IS_1X:
    import paddle.fluid
else:
    paddle.enable_static()
fluid = paddle.base if hasattr(paddle, "base") else paddle.fluid
PLACE = fluid.CPUPlace()


def load(program, params, executor):
    if program.suffix in (".pdmodel", ".json"):
        return paddle.static.load_inference_model(str(program.with_suffix("")), executor)
    return fluid.io.load_inference_model(str(program.parent), executor, program.name, params)


def tensor_of(name, arrays):
    lod = [arrays[key].tolist() for key in sorted(arrays) if key.startswith(f"{name}.lod")]
    if not lod:
        return arrays[name]
    tensor = fluid.core.LoDTensor()
    tensor.set(arrays[name], PLACE)
    tensor.set_lod(lod)
    return tensor


def outputs_of(results):
    arrays = {}
    for position, result in enumerate(results):
        arrays[f"out:{position}"] = np.array(result)
        for level, offsets in enumerate(result.lod()):
            arrays[f"out:{position}.lod{level}"] = np.array(offsets, np.int64)
    return arrays


def summary_of(error):
    """The sentence that names the fault, without Paddle's stack traces and source paths."""
    message = str(error).split("Error Message Summary:")[-1]
    return re.search(r"(\w*Error:|\(\w+\)) .*", message).group().split(" at (")[0].strip()


def record(model, folder, inputs, params=None, about="", refused=None):
    case = {
        "about": about,
        "made_with": f"paddlepaddle {paddle.__version__}",
        "model": model.name,
        "rtol": 1e-4,
        "atol": 1e-5,
    }
    if refused:
        case["refused"] = refused
    executor = fluid.Executor(PLACE)
    program, feed_names, fetches = load(model, params, executor)
    runs = []
    for arrays in inputs:
        feed = {name: tensor_of(name, arrays) for name in feed_names}
        runs.append({f"in:{name}": array for name, array in arrays.items()})
        try:
            results = executor.run(program, feed=feed, fetch_list=fetches, return_numpy=False)
        except Exception as error:
            if not refused:
                raise
            case["paddle_error"] = summary_of(error)
        else:
            runs[-1].update(outputs_of(results))
    shutil.copytree(model.parent, folder, ignore=shutil.ignore_patterns("*.npz", "*.info"))
    for number, run in enumerate(runs):
        np.savez_compressed(folder / f"run{number}.npz", **run)
    (folder / "case.json").write_text(json.dumps(case, indent=1))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path, help="a __model__, .pdmodel or .json file")
    parser.add_argument("case", type=Path, help="the folder to make")
    parser.add_argument("inputs", type=Path, nargs="+", help="an .npz file for each run")
    parser.add_argument("--params", help="the name of a 1.x model's combined weights file")
    parser.add_argument("--about", default="", help="what the case shows")
    parser.add_argument("--refused", help="a pattern for the message with which it is refused")
    args = parser.parse_args()
    inputs = [dict(np.load(path)) for path in args.inputs]
    record(args.program, args.case, inputs, args.params, args.about, args.refused)


if __name__ == "__main__":
    main()
