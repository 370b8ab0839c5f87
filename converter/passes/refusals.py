"""Refuse at conversion what the target would refuse when the user loads the file."""

from paddleops.converter.base.errors import Error
from paddleops.converter.graph.traced import Traced


def require_runnable(traced: Traced) -> Traced:
    target = traced.graph.target
    assert target.obstacle is not None
    for node in traced.nodes:
        if obstacle := target.obstacle(node):
            place = f"{node.origin}: " if node.origin else ""
            raise Error(f"{place}--target {target.name} cannot take it: {obstacle}")
    return traced
