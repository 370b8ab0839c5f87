"""Record a new case for `tests/corpus/` from real Paddle.

Run this with a Python that has the Paddle release that saved the model (1.8, 2.x or 3.x):

    python tests/tools/record_case.py saved/model.pdmodel tests/corpus/my-case small.npz large.npz

The model's whole folder is copied. Each .npz holds one run's inputs, with offsets as `x.lod0`.
"""

import argparse
import json
import shutil
from pathlib import Path

import numpy as np
import paddle

IS_1X = paddle.__version__.startswith("1.")
if not IS_1X:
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


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path, help="a __model__, .pdmodel or .json file")
    parser.add_argument("case", type=Path, help="the folder to make")
    parser.add_argument("inputs", type=Path, nargs="+", help="an .npz file for each run")
    parser.add_argument("--params", help="the name of a 1.x model's combined weights file")
    parser.add_argument("--about", default="", help="what the case shows")
    args = parser.parse_args()

    executor = fluid.Executor(PLACE)
    program, feed_names, fetches = load(args.program, args.params, executor)
    shutil.copytree(args.program.parent, args.case, ignore=shutil.ignore_patterns("*.npz"))
    for number, path in enumerate(args.inputs):
        arrays = dict(np.load(path))
        feed = {name: tensor_of(name, arrays) for name in feed_names}
        results = executor.run(program, feed=feed, fetch_list=fetches, return_numpy=False)
        run = {f"in:{name}": array for name, array in arrays.items()}
        for position, result in enumerate(results):
            run[f"out:{position}"] = np.array(result)
            for level, offsets in enumerate(result.lod()):
                run[f"out:{position}.lod{level}"] = np.array(offsets, np.int64)
        np.savez_compressed(args.case / f"run{number}.npz", **run)
    case = {
        "about": args.about,
        "made_with": f"paddlepaddle {paddle.__version__}",
        "model": args.program.name,
        "rtol": 1e-4,
        "atol": 1e-5,
    }
    (args.case / "case.json").write_text(json.dumps(case, indent=1))


if __name__ == "__main__":
    main()
