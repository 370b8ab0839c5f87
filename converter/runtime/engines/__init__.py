"""OpenVINO and OpenCV, each in a child process, since they may crash on a model."""

import pickle
import subprocess
import sys
import weakref
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error
from paddleops.converter.runtime.runner import OnnxModel, without_weights


@dataclass(frozen=True)
class Engine:
    title: str
    module: str
    package: str  # on PyPI

    @property
    def is_installed(self) -> bool:
        return find_spec(self.module) is not None


# By the name of the target.
ENGINES = {
    "openvino": Engine("OpenVINO", "openvino", "openvino"),
    "opencv": Engine("OpenCV", "cv2", "opencv-python-headless"),
}


class EngineSession:
    """A model that is loaded in an engine. Whatever goes wrong there is a `paddleops.Error`."""

    def __init__(self, model: OnnxModel, engine: Engine) -> None:
        graph = without_weights(model).graph
        self._inputs = [value.name for value in graph.input]
        self._outputs = [value.name for value in graph.output]
        self._content = fspath(model) if isinstance(model, str | PathLike) else model
        self._engine = engine
        self._start()

    def run(self, feeds: Mapping[str, Array]) -> dict[str, Array]:
        """The outputs by name. Feeds that the model has no input for are left out."""
        if self._child.poll() is not None:  # an earlier run crashed
            self._start()
        results = self._ask({name: feeds[name] for name in self._inputs}, "ran")
        return dict(zip(self._outputs, results, strict=True))

    def _start(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, Path(__file__).with_name("child.py"), self._engine.module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        weakref.finalize(self, _stop, self._child)
        model = self._content
        content = model if isinstance(model, str) else model.SerializeToString()
        self.release: str = self._ask((content, self._outputs), "loaded")

    def _ask(self, request: object, action: str) -> Any:
        child, title = self._child, self._engine.title
        assert child.stdin is not None
        assert child.stdout is not None
        try:
            pickle.dump(request, child.stdin)
            child.stdin.flush()
            answer, failure = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            code = child.wait()
            ending = f"signal {-code}" if code < 0 else f"exit status {code}"
            raise Error(f"{title} crashed, with {ending}, while it {action} the model") from None
        if failure is not None:
            raise Error(f"{title} failed while it {action} the model: {failure}")
        return answer


def _stop(child: "subprocess.Popen[bytes]") -> None:
    # Leaving the block closes the pipes, and flushes what a dead child did not read.
    with suppress(OSError), child:
        child.kill()
