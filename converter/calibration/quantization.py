"""The pass behind `--int8`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from paddleops.converter.base.aliases import Calibration
from paddleops.converter.base.dtypes import FLOAT32, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.base.progress import progress
from paddleops.converter.calibration import probes, sensitivity
from paddleops.converter.calibration.data import ADVICE, Run, given_runs, made_up_runs
from paddleops.converter.calibration.ranges import Observer
from paddleops.converter.graph.serialization import Model
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.ops import traits_of
from paddleops.converter.passes.int8.costs import SUMS, Costs
from paddleops.converter.passes.int8.plan import Planner, is_layer
from paddleops.converter.passes.int8.quantize import HARD_SWISH_FLOOR, Quantizer, Statistics
from paddleops.converter.program.ir import Program, walk

# The share of a model's arithmetic that quantising must save.
_LEAST_GAIN = 0.1
# Ranges come from all runs. The search for sensitive layers repeats its runs, so it takes these.
_MOST_SEARCH_RUNS = 8


@dataclass(frozen=True)
class Outcome:
    quantized: int  # layers
    layers: int
    error: float
    is_calibrated: bool
    float_bytes: int
    ranges: Mapping[str, Sequence[float]]  # of the inputs and the quantised variables, by name

    def to_json(self) -> str:
        return json.dumps({"calibrated": self.is_calibrated, "ranges": self.ranges})

    def describe(self, model: Model) -> str:
        inputs = "the calibration inputs" if self.is_calibrated else "made-up inputs"
        return (
            f"Quantised {self.quantized} of {self.layers} layers: {self.float_bytes / 1e6:.2f} MB "
            f"in float32, {_size(model) / 1e6:.2f} MB now. The error is {self.error:.1%} on "
            f"{inputs}, by root mean square."
        )


def _size(model: Model) -> int:
    return model.proto.ByteSize() + sum(weight.nbytes for weight in model.weights.values())


class Quantization:
    """A pass, which keeps the `outcome` of its last call."""

    outcome: Outcome

    def __init__(self, program: Program, calibrate: Calibration) -> None:
        require(
            not any(traits_of(op).quantizes for op in walk(program.ops)),
            "this model is quantised already. Convert it without --int8: it gets integer kernels.",
        )
        self._program, self._is_calibrated = program, calibrate is not None
        self.runs = [] if calibrate is None else given_runs(calibrate, program)

    def __call__(self, traced: Traced) -> Traced:
        planner = Planner(traced)
        layers = self._candidates(traced, planner)
        layers, watched = sensitivity.measurable(traced, planner, layers)
        self._require_gain(layers)
        self.runs = self.runs or made_up_runs(self._program)
        products = [n for n in planner.result_of if n.op_type in SUMS and not n.domain]
        products = [node for node in products if node.scope is traced.graph.main]
        sizes, statistics = self._observe(traced, planner, layers, products)
        costs = Costs(planner, sizes)
        layers = [node for node in layers if _can_quantize(node, planner, sizes)]
        nested = [node for node in traced.nodes if node.scope is not traced.graph.main]
        least = _LEAST_GAIN * (sum(map(costs.work, products)) + costs.nested_work(nested, layers))
        self._require_gain(costs.saving(costs.worthwhile(layers)) > least)
        probed = probes.giving(traced, watched)
        with progress("Finding sensitive layers"):
            kept, error = self._search(
                probed, Quantizer(probed, planner, statistics), layers, costs
            )
        require(
            costs.saving(kept) > least,
            "--int8 would gain nothing: too few layers can be quantised with an error below "
            f"{sensitivity.MOST_ERROR:.0%}. {self._advice}",
        )
        result, ranges = Quantizer(traced, planner, statistics).apply(costs.plan(kept))
        ranges |= self._input_ranges()
        float_bytes = _size(probes.finish(traced))
        count = sum(any(x.weight for x in node.operands[:2]) for node in products)
        self.outcome = Outcome(len(kept), count, error, self._is_calibrated, float_bytes, ranges)
        return result

    @property
    def _advice(self) -> str:
        return "Convert it without --int8." if self._is_calibrated else ADVICE

    def _require_gain(self, gains: object) -> None:
        reason = (
            "too little of this model's work is in layers that are faster in integers."
            if self._is_calibrated
            else "without data only matrix products can be quantised, and too little of this "
            "model's work is in ones that would be faster."
        )
        require(gains, f"--int8 would gain nothing: {reason} {self._advice}")

    def _candidates(self, traced: Traced, planner: Planner) -> list[Node]:
        require(
            self._is_calibrated or traced.graph.target.integer_kernels,
            f"for this target, --int8 must know the range of each tensor. {ADVICE}",
        )
        kinds = ("Conv", "MatMul") if self._is_calibrated else ("MatMul",)
        return [node for node in planner.operands if node.op_type in kinds and is_layer(node)]

    def _observe(
        self, traced: Traced, planner: Planner, layers: Sequence[Node], products: Sequence[Node]
    ) -> tuple[dict[Value, int], dict[Value, Statistics]]:
        """The size and the range of each tensor that stays finite."""
        everywhere = dict.fromkeys((*planner.readers, *planner.result_of.values()), 1)
        nodes = planner.plan(layers, everywhere).nodes.union(layers)
        ranged = {x for node in nodes for x in (*planner.operands[node], planner.end_of(node))}
        sized = {x for x in map(planner.end_of, products) if x.dtype == FLOAT32}
        observers = {x: Observer() for x in sorted(ranged | sized, key=lambda x: x.node.serial)}
        for x in filter(planner.feeds_only_hard_swish, ranged):
            observers[x].floor = HARD_SWISH_FLOOR
        results = probes.runner_of(probes.giving(traced, observers), self._program.python_ops)
        with progress("Finding ranges", len(self.runs)) as advance:
            for run in self.runs:
                for observer, array in zip(observers.values(), results(run), strict=True):
                    observer.bound(array)
                advance(1)
        finite = {x: each for x, each in observers.items() if each.is_finite and each.size}
        convolved = {node.operands[0] for node in layers if node.op_type == "Conv"}
        sizes = {x: each.size for x, each in finite.items()}
        if not self._is_calibrated:
            return sizes, {}
        ranged &= finite.keys()
        with progress("Narrowing them", len(self.runs)) as advance:
            for run in self.runs:
                for x, array in zip(observers, results(run), strict=True):
                    if x in ranged:
                        observers[x].count(array, has_channels=x in convolved)
                advance(1)
        return sizes, {x: observers[x].statistics() for x in ranged}

    def _search(
        self, watched: Traced, quantizer: Quantizer, layers: Sequence[Node], costs: Costs
    ) -> tuple[sensitivity.Layers, float]:
        runs = self.runs[:: -(-len(self.runs) // _MOST_SEARCH_RUNS)]
        want = list(map(probes.runner_of(watched, self._program.python_ops), runs))

        def measure(group: sensitivity.Layers) -> float:
            traced, _ = quantizer.apply(costs.plan(group))
            got = list(map(probes.runner_of(traced, self._program.python_ops), runs))
            return sensitivity.relative_error(got, want)

        return sensitivity.bearable(layers, costs, measure)

    def _input_ranges(self) -> dict[str, list[float]]:
        ranges: dict[str, list[float]] = {}
        for arrays in map(Run.read, self.runs if self._is_calibrated else ()):
            for name in (name for name, x in arrays.items() if is_float(x.dtype)):
                ends = [*ranges.get(name, ()), float(arrays[name].min()), float(arrays[name].max())]
                ranges[name] = [min(ends), max(ends)]
        return ranges


def _can_quantize(node: Node, planner: Planner, sizes: Mapping[Value, int]) -> bool:
    x = node.operands[0]
    # A gate on pooled channels has next to no work, and much effect.
    is_gate = node.op_type == "Conv" and set(x.shape[2:]) == {1}
    return x in sizes and planner.end_of(node) in sizes and not is_gate
