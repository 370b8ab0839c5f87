"""The script that an `EngineSession` starts. It imports nothing of paddleops.

Requests and answers are pickles on the standard streams. The first request is the model and its
outputs' names, and each later one a run's feeds. An answer is a result and an error's text.
"""

import os
import pickle
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

Run = Callable[[dict[str, Any]], list[Any]]


def load_in_openvino(model: str | bytes, outputs: list[str]) -> tuple[Run, str]:
    # OpenVINO's converter, which is not needed, reports each import to Intel.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    openvino = import_module("openvino")
    core = openvino.Core()
    compiled = core.compile_model(
        core.read_model(model), "CPU", {"INFERENCE_PRECISION_HINT": "f32"}
    )

    def run(feeds: dict[str, Any]) -> list[Any]:
        used = {name: feeds[name] for port in compiled.inputs for name in port.names & set(feeds)}
        results = compiled(used, share_inputs=False)
        return [results[position] for position in range(len(outputs))]

    return run, openvino.__version__.partition("-")[0]


def load_in_opencv(model: str | bytes, outputs: list[str]) -> tuple[Run, str]:
    cv2 = import_module("cv2")
    source = model if isinstance(model, str) else np.frombuffer(model, np.uint8)
    net = cv2.dnn.readNetFromONNX(source)
    onnx = import_module("onnx")
    declared = (onnx.load if isinstance(model, str) else onnx.load_from_string)(model).graph.output

    is_float_only = cv2.__version__.startswith("4.")

    def run(feeds: dict[str, Any]) -> list[Any]:
        for name, array in feeds.items():
            net.setInput(array.astype(np.float32) if is_float_only else array, name)
        results = [np.asarray(result) for result in net.forward(outputs)]
        return list(map(as_declared, results, declared)) if is_float_only else results

    def as_declared(result: Any, output: Any) -> Any:
        """OpenCV 4 gives float32 of two axes or more. Any other difference is kept."""
        tensor = output.type.tensor_type
        shape = [dim.dim_value for dim in tensor.shape.dim]
        if len(shape) < 2 and result.size == np.prod(shape):
            result = result.reshape(shape)
        typed = result.astype(onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))
        return typed if np.array_equal(typed, result) else result

    return run, cv2.__version__


def serve(load: Callable[..., tuple[Run, str]]) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the engine prints must not come between the answers
    run: Run | None = None
    while True:
        request = pickle.load(sys.stdin.buffer)
        result: object = None
        failure = None
        try:
            if run is None:
                run, result = load(*request)
            else:
                result = run(request)
        except Exception as error:
            failure = " ".join(str(error).split())
        pickle.dump((result, failure), answers)
        answers.flush()


if __name__ == "__main__":
    serve({"openvino": load_in_openvino, "cv2": load_in_opencv}[sys.argv[1]])
