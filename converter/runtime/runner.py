"""An ONNX Runtime session on packed tensors, whose every failure is a `paddleops.Error`."""

import json
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import onnxruntime

from paddleops.converter.base.aliases import Plugins
from paddleops.converter.base.dtypes import Array, parse_dtype
from paddleops.converter.base.errors import Error, located, refusing, require
from paddleops.converter.base.metadata_keys import LOD_LEVELS, PLAIN_QDQ
from paddleops.converter.program import feeds
from paddleops.converter.program.ir import Feed, lod_name
from paddleops.converter.runtime.providers import ProviderMissing, failed_to_start, provider_named
from paddleops.converter.runtime.timing import set_threads
from paddleops.custom_ops.plugin_ops import DOMAIN_PREFIX, Functions, PluginNode, running
from paddleops.custom_ops.registration import session_options

if TYPE_CHECKING:
    import onnx

OnnxModel: TypeAlias = "str | PathLike[str] | onnx.ModelProto"

_FATAL_ONLY = 4


class Runner:
    """`python_ops` are plugins' NumPy functions. The model's own word never brings one in."""

    def __init__(
        self,
        model: OnnxModel,
        provider: str = "cpu",
        custom_ops: bool = False,
        python_ops: Functions | None = None,
        threads: int | None = None,
    ) -> None:
        self._python_ops = python_ops or {}
        self._session = _open(model, provider, custom_ops, self._python_ops, threads)
        self._running = _interrupts_deferred if custom_ops or python_ops else nullcontext
        self.input_names = [value.name for value in self._session.get_inputs()]
        self.output_names = [value.name for value in self._session.get_outputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        with refusing("the model's record of its LoD levels is damaged"):
            levels = json.loads(self.metadata.get(LOD_LEVELS, "{}"))
            offsets = {lod_name(name, k) for name, count in levels.items() for k in range(count)}
        self.feeds = tuple(
            _feed(value, levels.get(value.name, 0))
            for value in self._session.get_inputs()
            if value.name not in offsets
        )

    def inputs_for(self, given: Mapping[str, Any]) -> dict[str, Array]:
        """The model's inputs, checked and in its dtypes."""
        feeds.require_known_names(given, self.feeds)
        inputs = {}
        for feed in self.feeds:
            data = inputs[feed.name] = feeds.fed_array(given, feed)
            if feed.lod_level:
                inputs |= self._offsets(given, feed, len(data))
        return inputs

    def run(self, given: Mapping[str, Any]) -> dict[str, Array]:
        return self.run_checked(self.inputs_for(given))

    def run_checked(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        try:
            with self._running(), running(self._python_ops):
                results = self._session.run(None, inputs)
        except Exception as error:
            raise Error(f"the model failed on these inputs: {error}") from error
        return dict(zip(self.output_names, results, strict=True))

    def _offsets(self, given: Mapping[str, Any], feed: Feed, rows: int) -> dict[str, Array]:
        """Those that the model needs. Any others that are given are checked too, as in Paddle."""
        names = [lod_name(feed.name, level) for level in reversed(range(feed.lod_level))]
        needed = [name for name in names if name in self.input_names]
        count = max(len(needed), feeds.given_levels(given, feed))
        checked = zip(names[:count], feeds.fed_offsets(given, feed, rows), strict=False)
        return {name: offsets for name, offsets in checked if name in needed}


def python_ops_of(plugins: Plugins) -> Functions:
    if not plugins:
        return {}
    from paddleops.converter.plugins.loading import load_plugins, numpy_functions

    return numpy_functions(load_plugins(plugins))


def without_weights(model: OnnxModel) -> "onnx.ModelProto":
    """The model, less any external data."""
    import onnx
    from google.protobuf.message import DecodeError

    if not isinstance(model, str | PathLike):
        return model
    with located(model):
        try:
            return onnx.load(model, format="protobuf", load_external_data=False)
        except DecodeError as error:
            raise Error(f"it is not an ONNX file ({error})") from error


def _open(
    model: OnnxModel, provider: str, custom_ops: bool, python_ops: Functions, threads: int | None
) -> Any:
    name, provider_options = provider_named(provider)
    is_path = isinstance(model, str | PathLike)
    with located(model if is_path else "the model"):
        if isinstance(model, str | PathLike):
            require(Path(model).is_file(), "there is no such ONNX file")
            content: str | bytes = str(model)
        else:
            require(hasattr(model, "graph"), "it must be a path or an onnx.ModelProto")
            content = model.SerializeToString()
        nodes = _plugin_nodes(model, python_ops) if python_ops else []
        options = session_options(nodes) if custom_ops or nodes else onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY  # the exceptions say the same
        if threads:
            set_threads(options, threads)
        load = partial(
            onnxruntime.InferenceSession,
            providers=[(name, provider_options)],
            enable_fallback=False,
        )
        try:
            session = load(content, options)
            if PLAIN_QDQ in session.get_modelmeta().custom_metadata_map:
                # Fused, signed weights saturate on x86 processors without VNNI.
                options.add_session_config_entry("session.disable_quant_qdq", "1")
                session = load(content, options)
        except Exception as error:
            if DOMAIN_PREFIX in str(error):
                _plugin_nodes(model, python_ops)
            raise Error(f"ONNX Runtime cannot load it: {error}") from error
    if name not in session.get_providers():
        raise ProviderMissing(failed_to_start(name))
    return session


def _plugin_nodes(model: OnnxModel, python_ops: Functions) -> list[PluginNode]:
    domains = [opset.domain for opset in without_weights(model).opset_import]
    nodes = [node for node in map(PluginNode.of_domain, domains) if node]
    for node in nodes:
        require(
            node.op_type in python_ops,
            f"its op {node.op_type!r} is a NumPy function of a plugin, {node.plugin!r}. "
            "Name that plugin's file with --plugin.",
        )
    return nodes


def _feed(value: Any, lod_level: int) -> Feed:
    with located(f"the input {value.name!r}"):
        dtype = parse_dtype(value.type.removeprefix("tensor(").removesuffix(")"))
    shape = [-1 if dim is None else dim for dim in value.shape]
    return Feed.declared(value.name, dtype, shape, lod_level)


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Hold Ctrl-C back. Raised in the library's glue round a custom op, it aborts the process."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or not callable(signal.getsignal(signal.SIGINT)):
        yield
        return
    received: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, frame: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if received:
            signal.raise_signal(signal.SIGINT)
