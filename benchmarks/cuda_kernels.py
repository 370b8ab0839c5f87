"""Print converter/runtime/cuda/kernels.txt from the registry of the installed onnxruntime-gpu.

    pip install 'onnxruntime-gpu[cuda,cudnn]'
    python benchmarks/cuda_kernels.py > converter/runtime/cuda/kernels.txt

It needs Linux, `cc` and `nm`, and no GPU. ONNX Runtime lists kernels only after it has started each
provider, so the driver and TensorRT are replaced by functions that do nothing.
"""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path

_ABSENT_LIBRARIES = ("libcuda.so.1", "libnvinfer.so.10", "libnvonnxparser.so.10")
_DEVICE_CALLS = """cudaDeviceSynchronize cudaGetDevice cudaGetDeviceProperties cudaMemGetInfo
    cudaSetDevice""".split()
# Those that paddleops writes.
_DTYPES = "bool int8 int16 int32 int64 uint8 float16 bfloat16 float double".split()
_TYPES = {f"tensor({dtype})": dtype for dtype in _DTYPES}
_TYPES |= {f"seq(tensor({dtype}))": "sequence" for dtype in _DTYPES}
_OPEN_ENDED = 2**31 - 1

Kernel = dict[str, frozenset[str]]


def print_table() -> None:
    import onnxruntime
    from onnxruntime.capi import _pybind_state

    onnxruntime.preload_dlls()
    kernels: dict[tuple[str, int, int], list[Kernel]] = defaultdict(list)
    for kernel in _pybind_state.get_all_opkernel_def():
        if kernel.provider == "CUDAExecutionProvider" and not kernel.domain:
            types = {
                name: frozenset(_TYPES[kind] for kind in allowed if kind in _TYPES)
                for name, allowed in kernel.type_constraints.items()
            }
            if all(types.values()):
                _add(kernels[(kernel.op_name, *kernel.version_range)], types)
    print(f"onnxruntime-gpu {onnxruntime.__version__}")
    for (op_type, first, last), variants in sorted(kernels.items()):
        for variant in variants:
            versions = f"{first}-{first if last == _OPEN_ENDED else last}"
            print(op_type, versions, *(_spelt(*item) for item in sorted(variant.items())))


def _add(variants: list[Kernel], new: Kernel) -> None:
    """Two kernels that differ in one constraint are one line."""
    for old in (old for old in variants if old.keys() == new.keys()):
        if sum(old[name] != new[name] for name in new) <= 1:
            old.update({name: old[name] | new[name] for name in new})
            return
    variants.append(new)


def _spelt(name: str, types: frozenset[str]) -> str:
    names = [*sorted(types - set(_DTYPES)), "tensor"] if types >= set(_DTYPES) else sorted(types)
    return f"{name}={','.join(names)}"


def _missing_functions() -> set[str]:
    spec = find_spec("onnxruntime")
    assert spec and spec.origin, "install onnxruntime-gpu first"
    names = set(_DEVICE_CALLS)
    for provider in ("cuda", "tensorrt"):
        library = Path(spec.origin).parent / f"capi/libonnxruntime_providers_{provider}.so"
        for line in subprocess.check_output(["nm", "-Du", library], text=True).splitlines():
            kind, name = line.split()
            if kind == "U" and "@" not in name and not name.startswith("Provider_"):
                names.add(name)
    return names


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        stubs = Path(folder, "stubs.so")
        source = "".join(f"long {name}() {{ return 0; }}\n" for name in _missing_functions())
        compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", str(stubs)]
        subprocess.run(compiler, input=source, text=True, check=True)
        for name in _ABSENT_LIBRARIES:
            Path(folder, name).symlink_to(stubs)
        environment = os.environ | {"LD_PRELOAD": str(stubs), "LD_LIBRARY_PATH": folder}
        subprocess.run([sys.executable, __file__, "--stubbed"], env=environment, check=True)


if __name__ == "__main__":
    print_table() if "--stubbed" in sys.argv else main()
