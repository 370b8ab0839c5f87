"""The script that times Paddle Inference in the user's Python, beside `child.py` and its job.

It answers once when the model is ready. Then each line of input asks for runs that last so many
seconds, and is answered with the time of each. It must suit Python 3.7, and Paddle from 1.8 on.
"""

# mypy: ignore-errors

from __future__ import annotations

import os
import shutil
import sys
import time
from json import dumps
from typing import Any

from child import FOLDER, Session, describe, import_paddle, read_job, report


class Predictor:
    """Paddle Inference as it is deployed: with its default optimisations."""

    def __init__(self, paddle: Any, job: dict[str, Any], paths: list[str]) -> None:
        self._is_1x = not hasattr(paddle, "enable_static")
        core = paddle.fluid.core if self._is_1x else paddle.inference
        config = (core.AnalysisConfig if self._is_1x else core.Config)(*paths)
        config.disable_glog_info()
        config.set_cpu_math_library_num_threads(job["threads"])
        if self._is_1x:
            config.switch_use_feed_fetch_ops(False)
        if job["wants_gpu"]:
            config.enable_use_gpu(100, 0)  # a build for the CPU ignores this
        self.device = "GPU" if config.use_gpu() else "CPU"
        create = core.create_paddle_predictor if self._is_1x else core.create_predictor
        self._core = create(config)

    def bind(self, feeds: dict[str, tuple[Any, list[Any]]]) -> Any:
        """A function that does one run, from NumPy arrays to NumPy arrays."""
        core = self._core
        if self._is_1x:
            source, sink, run = core.get_input_tensor, core.get_output_tensor, core.zero_copy_run
        else:
            source, sink, run = core.get_input_handle, core.get_output_handle, core.run
        inputs = [(source(name), *feeds[name]) for name in core.get_input_names()]
        outputs = core.get_output_names()

        def run_once() -> list[Any]:
            for tensor, data, lod in inputs:
                tensor.copy_from_cpu(data)
                if lod:
                    tensor.set_lod(lod)
            run()
            return [sink(name).copy_to_cpu() for name in outputs]

        return run_once


def model_paths(paddle: Any, job: dict[str, Any]) -> list[str]:
    """What a predictor is made from: a program and its weights, or a folder."""
    weights = str(FOLDER / "model.pdiparams")
    if job["format"] == "PIR":
        return [str(FOLDER / "model.json"), weights]
    if job["cut_at"]:
        return Session(paddle, job).save(FOLDER / "cut")
    if job["separate_weights"] is None:
        return [str(FOLDER / "model.pdmodel"), weights]
    (FOLDER / "weights").mkdir(exist_ok=True)
    shutil.copyfile(FOLDER / "model.pdmodel", FOLDER / "weights" / "__model__")
    return [str(FOLDER / "weights")]


def read_feeds(names: list[str]) -> dict[str, tuple[Any, list[Any]]]:
    import numpy as np

    feeds = {}
    with np.load(FOLDER / "inputs.npz") as arrays:
        for position, name in enumerate(names):
            levels = sorted(key for key in arrays.files if key.startswith(f"{position}.lod"))
            feeds[name] = arrays[str(position)], [arrays[key].tolist() for key in levels]
    return feeds


def serve(answers: Any) -> None:
    job = read_job()
    # Otherwise Paddle's idle threads spin for 200 ms, through the next side's turn.
    os.environ.setdefault("KMP_BLOCKTIME", "1")
    try:
        paddle = import_paddle(job)
        paths, loads = model_paths(paddle, job), []
        for _ in range(job["loads"]):
            predictor = None  # so that two are never in memory
            start = time.perf_counter()
            predictor = Predictor(paddle, job, paths)
            loads.append(time.perf_counter() - start)
        report(stage="run")
        run = predictor.bind(read_feeds(job["feeds"]))
        ready = {"release": paddle.__version__, "device": predictor.device, "loads": loads}
        print("answer:", dumps(ready), file=answers, flush=True)
        for line in sys.stdin:
            times, end = [], time.perf_counter() + float(line)
            while not times or time.perf_counter() < end:
                start = time.perf_counter()
                run()
                times.append(time.perf_counter() - start)
            print("answer:", dumps(times), file=answers, flush=True)
    except Exception as error:
        report(error=describe(error))


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # Paddle prints as it pleases
        serve(answers)
