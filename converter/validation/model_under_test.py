"""The model under test, behind the names that the program gives its inputs and outputs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import onnx

from paddleops.converter.base.dtypes import Array, is_integer
from paddleops.converter.base.errors import Error
from paddleops.converter.base.level_names import levels_among
from paddleops.converter.base.metadata_keys import EDITS, FP16, INT8
from paddleops.converter.editing import Edits, apply_edits
from paddleops.converter.program.ir import Feed, Program
from paddleops.converter.program.tensor_names import labels_of
from paddleops.converter.runtime.runner import OnnxModel, Runner
from paddleops.converter.validation.target_runtime import open_target
from paddleops.converter.validation.verdict.fp16 import Float16
from paddleops.converter.validation.verdict.int8 import Int8
from paddleops.converter.validation.verdict.precision import Precision
from paddleops.converter.validation.verdict.rounded_bias import RoundedBias
from paddleops.custom_ops.registration import is_available
from paddleops.custom_ops.signatures import DOMAIN

STANDARD, CUSTOM = "standard operators", "Python custom ops"


class Subject:
    """Our own files must keep Paddle's interface. Another converter's get some allowances."""

    def __init__(
        self, source: Program, model: OnnxModel, provider: str, *, inputs_are_made_up: bool = False
    ) -> None:
        self._model, self._provider = model, provider
        self._python_ops = source.python_ops
        runner = self.runner_of(model, STANDARD)
        self.notes: dict[str, None] = {}
        outline = self._load(with_external_data=False)
        self.is_foreign = outline.producer_name != "paddleops"

        self.program = apply_edits(source, Edits.from_json(runner.metadata.get(EDITS, "{}")))
        fed = [feed.name for feed in self.program.feeds]
        fetched = [name for name, _ in self.program.fetches]
        self._inputs = self._pair_names("input", runner.input_names, fed)
        self._outputs = self._pair_names("output", runner.output_names, fetched)
        if self.is_foreign:
            theirs = {self._inputs.get(feed.name): feed for feed in runner.feeds}
            feeds = [self._narrow(feed, theirs.get(feed.name)) for feed in self.program.feeds]
            self.program = replace(self.program, feeds=tuple(feeds))

        self.levels = levels_among(name for node in outline.graph.node for name in node.output)
        self.precision = self._precision_of(runner.metadata, inputs_are_made_up)
        self.notes |= dict.fromkeys(self.precision.notes)
        emulation = self.precision.emulation
        self._runners = {}
        if emulation is not None:  # it comes first, since it can tell why an output is wrong
            self._runners[self.precision.emulation_name] = self.runner_of(emulation, STANDARD)
        self._runners[STANDARD] = runner
        if any(opset.domain == DOMAIN for opset in outline.opset_import):
            if is_available():
                self._runners[CUSTOM] = self.runner_of(emulation or model, CUSTOM)
            else:
                self._note("the Python custom ops were not run: onnxruntime-extensions is missing")
        self._target = open_target(model, runner, provider, self._note)
        self.ways = (*self._runners, *([self._target.name] if self._target else []))

    def way_to_follow(self, way: str) -> str:
        """Ops are followed in the emulation, if there is one, since it really rounds them.

        They are never followed in the target's runtime, which may not show its tensors.
        """
        way = way if way in self._runners else STANDARD
        is_emulated = way == STANDARD and self.precision.emulation is not None
        return self.precision.emulation_name if is_emulated else way

    def proto_of(self, way: str) -> onnx.ModelProto:
        return self._proto if way == STANDARD else self.precision.emulation or self._proto

    def should_give(self, name: str) -> bool:
        """Another converter's file must have Paddle's outputs, but may lack their offsets."""
        is_owed = not self.is_foreign or name in dict(self.program.fetches)
        if is_owed or name in self._runners[STANDARD].output_names:
            return True
        self._note(f"the model gives no offsets, so {name} was not compared")
        return False

    def runner_of(self, model: OnnxModel, way: str) -> Runner:
        return Runner(model, self._provider, way == CUSTOM, self._python_ops)

    def results(self, way: str, feeds: Mapping[str, Any]) -> dict[str, Array]:
        if self._target and way == self._target.name:
            return self._target.run(feeds)
        return self.results_of(self._runners[way], feeds)

    def results_of(self, runner: Runner, feeds: Mapping[str, Any]) -> dict[str, Array]:
        if self.is_foreign:
            feeds = {theirs: feeds[ours] for theirs, ours in self._inputs.items()}
        results = runner.run(feeds)
        return results | {self._outputs[n]: x for n, x in results.items() if n in self._outputs}

    def conform(self, name: str, got: Array, want: Array) -> Array:
        """Give another converter's result Paddle's type, where that changes no number."""
        if not self.is_foreign:
            return got
        is_output = name in self._outputs.values()
        if got.dtype != want.dtype and is_integer(got.dtype) and is_integer(want.dtype):
            converted = got.astype(want.dtype)
            if np.array_equal(converted, got):
                if is_output:
                    self._note(f"{name} is {got.dtype} in the model, and {want.dtype} in Paddle")
                got = converted
        if {got.shape, want.shape} == {(), (1,)}:
            if is_output:
                self._note(f"{name} has rank {got.ndim} in the model, and {want.ndim} in Paddle")
            got = got.reshape(want.shape)
        return got

    def _precision_of(self, metadata: Mapping[str, str], inputs_are_made_up: bool) -> Precision:
        if INT8 in metadata:
            return Int8(metadata[INT8], inputs_are_made_up=inputs_are_made_up)
        grids = {variable: grid for variable, (_, grid) in self.levels.items()}
        if FP16 not in metadata:
            return RoundedBias(grids) if grids else Precision()
        ends = [*self._inputs, *self._outputs]
        return Float16(self._proto, {*labels_of(self.program).values(), *ends})

    @cached_property
    def _proto(self) -> onnx.ModelProto:
        return self._load(with_external_data=True)

    def _load(self, with_external_data: bool) -> onnx.ModelProto:
        if not isinstance(self._model, str | PathLike):
            return self._model
        try:
            return onnx.load(self._model, "protobuf", with_external_data)
        except Exception as error:
            raise Error(f"{self._model}: it cannot be read as ONNX: {error}") from error

    def _pair_names(
        self, kind: str, theirs: Sequence[str], ours: Collection[str]
    ) -> dict[str, str]:
        """Match the model's names to Paddle's: equal ones first, and the rest in order."""
        pairs = {name: name for name in theirs if name in ours}
        strangers, left = ([n for n in names if n not in pairs] for names in (theirs, ours))
        if self.is_foreign and len(strangers) == len(left):
            for stranger, name in zip(strangers, left, strict=True):
                pairs[stranger] = name
                self._note(f"the model's {kind} {stranger} was taken for {name}, by its position")
        return pairs

    def _narrow(self, feed: Feed, theirs: Feed | None) -> Feed:
        """Fix those of the feed's sizes that the model has fixed."""
        if theirs is None or len(theirs.shape) != len(feed.shape):
            return feed
        if feed.lod_level:
            self._note(f"the model takes no offsets for {feed.name}")
        pairs = zip(feed.shape, theirs.shape, strict=True)
        shape = tuple(b if isinstance(a, str) and isinstance(b, int) else a for a, b in pairs)
        if shape != feed.shape:
            self._note(f"the model fixes the shape of {feed.name}, to {list(theirs.shape)}")
        return replace(feed, shape=shape)

    def _note(self, text: str) -> None:
        self.notes[text] = None
