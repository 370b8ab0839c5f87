"""Choose an execution provider. One that is missing is an error, never a fall back to the CPU."""

from importlib import metadata
from typing import Any

import onnxruntime

from paddleops.converter.base.errors import Error, suggestion

CUDA = "CUDAExecutionProvider"
_GPU_PACKAGE = "onnxruntime-gpu"
_GET_GPU = (
    "  pip uninstall -y onnxruntime onnxruntime-gpu\n  pip install 'onnxruntime-gpu[cuda,cudnn]'"
)


class ProviderMissing(Error):
    """It is not installed, or cannot start on this machine."""


def full_name(name: str) -> str:
    """A provider's name, from `cuda` or the like."""
    known = {_short(provider): provider for provider in onnxruntime.get_all_providers()}
    if _short(name) not in known:
        raise Error(f"{name!r} is not an ONNX Runtime provider.{suggestion(name, known)}")
    return known[_short(name)]


def provider_named(name: str) -> tuple[str, dict[str, Any]]:
    """The full name and the options of an available provider."""
    provider = full_name(name)
    if provider not in onnxruntime.get_available_providers():
        raise ProviderMissing(_how_to_get(provider))
    if provider != CUDA:
        return provider, {}
    onnxruntime.preload_dlls()
    # TF32, which is on by default, rounds the operands of float32 products to 10 bits.
    return provider, {"use_tf32": 0}


def failed_to_start(provider: str) -> str:
    advice = f" It needs an NVIDIA GPU, its driver, and CUDA's libraries:\n{_GET_GPU}"
    return f"{provider} is installed, but did not start.{advice if provider == CUDA else ''}"


def _short(name: str) -> str:
    return name.lower().removesuffix("executionprovider")


def _how_to_get(provider: str) -> str:
    available = ", ".join(map(_short, onnxruntime.get_available_providers()))
    missing = f"this ONNX Runtime has no {provider}, only: {available}."
    if _short(provider) not in ("cuda", "tensorrt"):
        return f"{missing} Install a build of onnxruntime that has it."
    if any(metadata.distributions(name=_GPU_PACKAGE)):
        return f"{missing} onnxruntime was installed over {_GPU_PACKAGE}. To repair it:\n{_GET_GPU}"
    return f"{missing} Replace onnxruntime with {_GPU_PACKAGE}:\n{_GET_GPU}"
