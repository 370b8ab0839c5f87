"""Make the custom ops known to onnxruntime-extensions, once in a process."""

import threading
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np

from paddleops.converter.errors import Error
from paddleops.converter.interpreter import import_families
from paddleops.custom_ops.guard import guarded
from paddleops.custom_ops.signatures import DOMAIN, SIGNATURES

Function = TypeVar("Function", bound=Callable[..., Any])

IMPLEMENTATIONS: dict[str, Callable[..., Any]] = {}
_TYPE_NAMES = {
    "float32": "dt_float",
    "float64": "dt_double",
    "int32": "dt_int32",
    "int64": "dt_int64",
}


def implements(name: str) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        IMPLEMENTATIONS[name] = function
        return function

    return register


def is_available() -> bool:
    return find_spec("onnxruntime_extensions") is not None


def session_options() -> Any:
    import onnxruntime

    extensions = _extensions()
    # Registering a name twice breaks every later session. So the record of it lives with the
    # library, where it outlasts a reload of this package.
    state = vars(extensions).setdefault("_paddleops", {"lock": threading.Lock(), "done": False})
    with state["lock"]:
        if not state["done"]:
            _register_all(extensions)
            state["done"] = True
        options = onnxruntime.SessionOptions()
        options.register_custom_ops_library(extensions.get_library_path())
    return options


def _extensions() -> Any:
    try:
        import onnxruntime_extensions
    except ImportError as error:
        raise Error(
            "the Python custom ops need onnxruntime-extensions, which is not installed (it has no "
            "wheel after Python 3.13). A plain InferenceSession runs the same model without it."
        ) from error
    return onnxruntime_extensions


def _register_all(extensions: Any) -> None:
    def codes(dtypes: list[np.dtype[Any]]) -> list[int]:
        return [getattr(extensions.PyCustomOpDef, _TYPE_NAMES[dtype.name]) for dtype in dtypes]

    import_families("paddleops.custom_ops")
    for name, signature in SIGNATURES.items():
        for dtype in map(np.dtype, signature.dtypes):
            node_name = signature.node_name(name, dtype)
            outputs = [(port.dtype_for(dtype), port.rank) for port in signature.outputs.values()]
            declare = extensions.onnx_op(
                op_type=f"{DOMAIN}::{node_name}",
                inputs=codes([port.dtype_for(dtype) for port in signature.inputs.values()]),
                outputs=codes([*(kind for kind, _ in outputs), np.dtype(np.int64)]),
            )
            declare(guarded(node_name, IMPLEMENTATIONS[name], outputs))
