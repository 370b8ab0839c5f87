"""Find the layers whose rounding does the most harm, and leave them in float."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import cache

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, Array
from paddleops.converter.graph.traced import Traced, reachable, subgraphs
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.passes.int8.costs import Costs
from paddleops.converter.passes.int8.plan import Planner

# The relative error of a result, by root mean square, that quantising may cause.
MOST_ERROR = 0.1
# A small error in an operand of these may reorder all that follows, so it cannot be measured there.
_CHOICES = ("ArgMax", "ArgMin", "NonMaxSuppression", "NonZero", "TopK")

Layers = tuple[Node, ...]


def _operands(node: Node) -> list[Value]:
    results = [x for subgraph in subgraphs(node) for x in subgraph.outputs]
    return [] if node.op_type == "Shape" else [*node.operands, *results]


def _downstream(traced: Traced, sources: Collection[Node]) -> set[Node]:
    found = set(sources)
    for node in traced.nodes:
        if any(x.node in found for x in _operands(node)):
            found.add(node)
    return found


def measurable(
    traced: Traced, planner: Planner, layers: Sequence[Node]
) -> tuple[list[Node], list[Value]]:
    """The layers before any choice, and the tensors at which their error is measured.

    Those are the outputs. For one that is chosen, such as a class, they are the last layers.
    """
    affected = _downstream(traced, layers)
    chosen = _downstream(traced, [node for node in affected if node.op_type in _CHOICES])
    layers = [node for node in layers if node not in chosen]
    outputs = [x for x in traced.outputs.values() if x.node in affected]
    watched = [x for x in outputs if x.dtype == FLOAT32 and x.node not in chosen]
    if len(watched) < len(outputs) or not watched:
        earlier = set(reachable(node.operands[0] for node in layers))
        watched += [planner.end_of(node) for node in layers if node not in earlier]
    return layers, watched


def relative_error(got: Sequence[Sequence[Array]], want: Sequence[Sequence[Array]]) -> float:
    """That of the worst tensor, over all runs. Each argument has some tensors for each run."""
    worst = 0.0
    for ours, theirs in zip(zip(*got, strict=True), zip(*want, strict=True), strict=True):
        if [x.shape for x in ours] != [x.shape for x in theirs]:
            return math.inf
        a, b = (np.concatenate([x.ravel() for x in xs], dtype=float) for xs in (ours, theirs))
        is_finite = np.isfinite(b)
        if not np.isfinite(a[is_finite]).all():
            return math.inf
        gap = np.linalg.norm(a[is_finite] - b[is_finite])
        worst = max(worst, float(gap / (np.linalg.norm(b[is_finite]) + 1e-30)))
    return worst


def bearable(
    layers: Sequence[Node], costs: Costs, measure: Callable[[Layers], float]
) -> tuple[Layers, float]:
    """The layers to quantise, and their error. `measure` gives the error of some of them.

    While the error is too large, the layer goes that does the most harm for the time that it saves.
    It is found by halving the worst group, which takes far fewer runs than trying each layer.
    """
    error = cache(lambda group: measure(group) if group else 0.0)

    # However little work a layer has, leaving it in float costs conversions on both sides.
    overhead = sum(map(costs.work, layers)) / len(layers)

    def harm(group: Layers) -> float:
        return error(group) ** 2 / (overhead + sum(map(costs.work, group)))

    kept = tuple(costs.worthwhile(layers))
    groups = [kept]
    while error(kept) > MOST_ERROR:
        while len(worst := max(groups, key=harm)) > 1:
            groups.remove(worst)
            groups += [worst[: len(worst) // 2], worst[len(worst) // 2 :]]
        kept = tuple(costs.worthwhile([node for node in kept if node not in worst]))
        groups = [group for group in groups if not set(group).isdisjoint(kept)]
    return kept, error(kept)
