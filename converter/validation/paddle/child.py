"""The script that runs in the user's Python, beside the files of its job.

It must suit Python 3.7 and every Paddle from 1.8 on, and it cannot import paddleops.
"""

# mypy: ignore-errors

from __future__ import annotations

import json
import os
from importlib import import_module
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
_outcome: dict[str, Any] = {}


class Session:
    """A saved model in Paddle's executor, on the CPU, with none of the predictor's fusions."""

    def __init__(self, paddle: Any, job: dict[str, Any]) -> None:
        is_1x = not hasattr(paddle, "enable_static")
        if is_1x:
            import_module("paddle.fluid")
        else:
            paddle.enable_static()
        self._paddle, self._job = paddle, job
        self._core = (paddle.base if hasattr(paddle, "base") else paddle.fluid).core
        self._static = paddle.fluid if is_1x else paddle.static
        self._load_vars = paddle.fluid.io.load_vars if is_1x else paddle.static.load_vars
        self._executor = self._static.Executor(self._core.CPUPlace())
        load = self._load_pir if job["format"] == "PIR" else self._load_program_desc
        self._program, self._fetches = load()

    def run(self, inputs: Path, outputs: Path) -> None:
        import numpy as np

        with np.load(inputs) as arrays:
            feed = {name: self._tensor(arrays, n) for n, name in enumerate(self._job["feeds"])}
        tensors = self._executor.run(
            self._program, feed=feed, fetch_list=self._fetches, return_numpy=False
        )
        results = {}
        for position, tensor in enumerate(tensors):
            results[str(position)] = np.array(tensor)
            for level, offsets in enumerate(tensor.lod()):
                results[f"{position}.lod{level}"] = np.array(offsets, np.int64)
        np.savez(outputs, **results)

    def save(self, folder: Path) -> list[str]:
        """Save the ProgramDesc as it is cut, and give the paths that a predictor takes."""
        names, block = self._job["feeds"], self._program.global_block()
        ends = [block.var(name) for name in self._fetches]
        if not hasattr(self._paddle, "enable_static"):
            save = self._static.io.save_inference_model
            save(str(folder), names, ends, self._executor, self._program)
            return [str(folder)]
        starts = [block.var(name) for name in names]
        save = self._static.save_inference_model
        save(str(folder), starts, ends, self._executor, program=self._program)
        return [f"{folder}.pdmodel", f"{folder}.pdiparams"]

    def _tensor(self, arrays: Any, position: int) -> Any:
        data = arrays[str(position)]
        levels = sorted(key for key in arrays.files if key.startswith(f"{position}.lod"))
        if not levels:
            return data
        core = self._core
        tensor = core.DenseTensor() if hasattr(core, "DenseTensor") else core.LoDTensor()
        tensor.set(data, core.CPUPlace())
        tensor.set_lod([arrays[key].tolist() for key in levels])
        return tensor

    def _load_pir(self) -> tuple[Any, list[Any]]:
        if self._paddle.__version__.startswith(("1.", "2.")):
            raise ValueError("a .json model needs Paddle 3")
        if self._job["separate_weights"]:
            raise ValueError("a .json model needs its weights in one file")
        program, _, fetches = self._static.load_inference_model(
            str(FOLDER / "model"), self._executor
        )
        return program, fetches

    def _load_program_desc(self) -> tuple[Any, list[str]]:
        program = self._static.Program.parse_from_string((FOLDER / "model.pdmodel").read_bytes())
        self._load_weights(program)
        block = program.global_block()
        fetch_ops = [op for op in block.ops if op.type == "fetch"]
        fetches = [op.input("X")[0] for op in sorted(fetch_ops, key=lambda op: op.attr("col"))]
        # The executor adds its own, for the names that it is given.
        for index in reversed(range(len(block.ops))):
            if block.ops[index].type in ("feed", "fetch"):
                block._remove_op(index)
        for name in self._job["feeds"]:
            block.var(name).desc.set_need_check_feed(False)  # the model may have other sizes
        if self._job["cut_at"]:
            fetches = self._job["cut_at"]
            program = program._prune_with_input(self._job["feeds"], fetches)
        return program, fetches

    def _load_weights(self, program: Any) -> None:
        names = self._job["separate_weights"]
        tensor_type = self._core.VarDesc.VarType(7)  # its name changed in Paddle 3
        stored = {v.name: v for v in program.list_vars() if v.persistable and v.type == tensor_type}
        if names is None:
            weights = list(stored.values())
            self._load_vars(self._executor, str(FOLDER), vars=weights, filename="model.pdiparams")
        elif names:
            weights = [stored[name] for name in names]
            self._load_vars(self._executor, str(FOLDER / "weights"), vars=weights)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def report(**news: Any) -> None:
    """Written before each stage, so that a crash still tells how far it got."""
    _outcome.update(news)
    (FOLDER / "outcome.json").write_text(json.dumps(_outcome), "utf-8")


def read_job() -> dict[str, Any]:
    return json.loads((FOLDER / "job.json").read_text("utf-8"))


def import_paddle(job: dict[str, Any]) -> Any:
    # Paddle 3 reads this as it is imported, and then takes only the one format.
    os.environ["FLAGS_enable_pir_api"] = str(int(job["format"] == "PIR"))  # noqa: SIM112
    report(stage="import")
    import paddle

    report(stage="load", release=paddle.__version__)
    return paddle


def main() -> None:
    job = read_job()
    try:
        session = Session(import_paddle(job), job)
    except Exception as error:
        report(error=describe(error))
        return

    report(stage="run")
    failures = []
    for number in range(job["runs"]):
        try:
            session.run(FOLDER / f"inputs{number}.npz", FOLDER / f"outputs{number}.npz")
            failures.append(None)
        except Exception as error:
            failures.append(describe(error))
    report(stage="done", failures=failures)


if __name__ == "__main__":
    main()
