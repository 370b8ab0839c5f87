"""Make the custom ops known to onnxruntime-extensions, once in a process."""

import threading
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np

from paddleops.converter.base.discovery import import_families
from paddleops.converter.base.errors import Error
from paddleops.custom_ops.guard import guard
from paddleops.custom_ops.plugin_ops import PluginNode
from paddleops.custom_ops.signatures import DOMAIN, SIGNATURES

Function = TypeVar("Function", bound=Callable[..., Any])

IMPLEMENTATIONS: dict[str, Callable[..., Any]] = {}
_TYPE_NAMES = {
    "bool": "dt_bool",
    "uint8": "dt_uint8",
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


def session_options(plugin_nodes: Iterable[PluginNode] = ()) -> Any:
    import onnxruntime

    extensions = _extensions()
    # Registering a name twice breaks every later session. So the record of it lives with the
    # library, where it outlasts a reload of this package.
    state = vars(extensions).setdefault("_paddleops", {"lock": threading.Lock(), "done": set()})
    with state["lock"]:
        if DOMAIN not in state["done"]:
            _register_ours(extensions)
            state["done"].add(DOMAIN)
        for node in plugin_nodes:
            if node.domain not in state["done"]:
                inputs = ["uint8", *node.inputs]
                _register(extensions, node.domain, node.op_type, node.compute, inputs, node.outputs)
                state["done"].add(node.domain)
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


def _register_ours(extensions: Any) -> None:
    import_families("paddleops.custom_ops")
    for name, signature in SIGNATURES.items():
        for dtype in map(np.dtype, signature.dtypes):
            node_name = signature.node_name(name, dtype)
            inputs = [port.dtype_for(dtype) for port in signature.inputs.values()]
            outputs = [(port.dtype_for(dtype), port.rank) for port in signature.outputs.values()]
            _register(extensions, DOMAIN, node_name, IMPLEMENTATIONS[name], inputs, outputs)


def _register(
    extensions: Any,
    domain: str,
    name: str,
    function: Callable[..., Any],
    inputs: Sequence[Any],
    outputs: Sequence[tuple[Any, int]],
) -> None:
    def codes(dtypes: Sequence[Any]) -> list[int]:
        return [getattr(extensions.PyCustomOpDef, _TYPE_NAMES[np.dtype(d).name]) for d in dtypes]

    declare = extensions.onnx_op(
        op_type=f"{domain}::{name}",
        inputs=codes(inputs),
        outputs=codes([*(dtype for dtype, _ in outputs), "int64"]),
    )
    declare(guard(name, function, [(np.dtype(dtype), rank) for dtype, rank in outputs]))
