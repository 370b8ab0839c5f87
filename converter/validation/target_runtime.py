"""The runtime that `--target` named when a model was converted."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.metadata_keys import TARGET
from paddleops.converter.runtime.engines import ENGINES, EngineSession
from paddleops.converter.runtime.providers import ProviderMissing, full_name
from paddleops.converter.runtime.runner import OnnxModel, Runner

# The targets that are providers of ONNX Runtime.
_PROVIDERS = {"cuda": "the CUDA provider", "tensorrt": "the TensorRT provider"}


class TargetRuntime(NamedTuple):
    name: str
    run: Callable[[Mapping[str, Any]], dict[str, Array]]


def open_target(
    model: OnnxModel, runner: Runner, provider: str, note: Callable[[str], None]
) -> TargetRuntime | None:
    """None if `runner`, on its provider, is that runtime already, or if it is not installed."""
    target = runner.metadata.get(TARGET, "")
    missing = f"the model is for --target {target}, but was not run there"
    if target in _PROVIDERS and full_name(target) != full_name(provider):
        try:
            return TargetRuntime(_PROVIDERS[target], Runner(model, target).run)
        except ProviderMissing as error:
            note(f"{missing}: {error}")
    if engine := ENGINES.get(target):
        if engine.is_installed:
            session = EngineSession(model, engine)
            name = f"{engine.title} {session.release}"
            return TargetRuntime(name, lambda feeds: session.run(runner.inputs_for(feeds)))
        note(f"{missing}: {engine.title} is not installed. Run `pip install {engine.package}`.")
    return None
