"""Run a target's passes."""

from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Rules
from paddleops.converter.graph.target import Pass
from paddleops.converter.graph.traced import Traced


def run_passes(traced: Traced) -> Traced:
    for each in traced.graph.target.passes.values():
        traced = run_pass(traced, each)
    return traced


def run_pass(traced: Traced, each: Pass) -> Traced:
    if not isinstance(each, Rules):
        return each(traced)
    with traced.graph.building():
        may_apply = any(map(each.may_apply, traced.nodes))
    return replay(traced, each.apply) if may_apply else traced
