"""Run a target's passes."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from paddleops.converter.base.errors import listed, require
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Rules
from paddleops.converter.graph.target import Pass, Target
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


def rule_names(each: Pass) -> Iterator[str]:
    return (rule.name for rule in (each if isinstance(each, Rules) else ()))


def without(target: Target, names: Collection[str]) -> Target:
    """The target, less the passes and the single rules of these names."""
    known = {*target.passes, *(n for each in target.passes.values() for n in rule_names(each))}
    unknown = sorted(set(names) - known)
    require(not unknown, f"there is no pass or rule called {listed(unknown)}")
    passes = {
        name: each.without(names) if isinstance(each, Rules) else each
        for name, each in target.passes.items()
        if name not in names
    }
    return replace(target, passes=passes, workarounds=target.workarounds.without(names))
