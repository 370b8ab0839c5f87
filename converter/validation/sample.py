"""A set of inputs, and what the reference makes of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from paddleops.converter.dtypes import Array
from paddleops.converter.program import Op, Program
from paddleops.converter.reference import Evaluation

_DETECTING = ("matrix_nms", "multiclass_nms3", "retinanet_detection_output")


@dataclass(frozen=True)
class Sample:
    feeds: Mapping[str, Any]
    expected: dict[str, Array]
    detects_nothing: bool  # the program has run an NMS, and none has kept a box


class Sampling(Evaluation):
    """An evaluation that knows how far it got."""

    def __init__(self, program: Program, feeds: Mapping[str, Any]) -> None:
        super().__init__(program, feeds)
        self._feeds = feeds
        self._detections: list[int] = []
        self.progress = 0
        self.latest: Op | None = None

    def sample(self) -> Sample:
        expected = self.results()
        return Sample(self._feeds, expected, max(self._detections, default=None) == 0)

    def run_op(self, op: Op) -> None:
        self.latest = op
        super().run_op(op)
        self.progress += 1
        if op.type in _DETECTING and op.results[0]:
            self._detections.append(self.values[op.results[0][0]].data.size)
