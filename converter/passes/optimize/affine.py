"""Steps of the form `x * scale + shift`, with constant numbers or vectors, as rules find them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, Array
from paddleops.converter.base.limits import TABLE_ELEMENTS
from paddleops.converter.graph.pattern import one_of
from paddleops.converter.graph.value import Node, Value

STEP = one_of(("Add", "BatchNormalization", "Div", "Mul", "Sub"), ...)
# Rules look this far back, so that a long chain of steps costs linear time.
_LONGEST_CHAIN = 4
# A larger term could overflow once it is moved, or be there for the way that it rounds.
_LARGEST_TERM = 2.0**20
# `(x - mean) * scale` is exact near the mean, and `x * scale + shift` errs by the shift's last bit.
_LARGEST_HARMLESS_SHIFT = 16
_ONE, _ZERO = np.array(1.0), np.array(0.0)


@dataclass(frozen=True)
class Affine:
    """The terms are float64, and broadcast against x without enlarging it."""

    x: Value
    scale: Array
    shift: Array
    skipped: tuple[Value, ...] = ()  # the results of the steps on the way, the last one aside

    def along(self, axis: int) -> tuple[Array, Array] | None:
        """The scale and shift of each index of the axis, if they vary along no other."""
        size = self.x.shape[axis]
        from_end = axis % self.x.rank - self.x.rank
        for term in (self.scale, self.shift):
            if term.size > 1 and (term.ndim < -from_end or term.shape[from_end] != term.size):
                return None
        if not isinstance(size, int) or size > TABLE_ELEMENTS:
            return None
        return np.full(size, self.scale.ravel()), np.full(size, self.shift.ravel())

    @property
    def may_cancel(self) -> bool:
        """Whether adding the shift later than the model does could lose digits."""
        return bool(np.abs(self.shift).max() > _LARGEST_HARMLESS_SHIFT)


def chains_to(node: Node) -> Iterator[Affine]:
    """The node's result as a step from its operand, then from that one's operand, and so on."""
    return extend(_step(node))


def extend(chain: Affine | None) -> Iterator[Affine]:
    """The chain, and then the chain with each of the steps before it."""
    for _ in range(_LONGEST_CHAIN):
        if chain is None or not _is_moderate(chain):
            return
        yield chain
        first = _step(chain.x.node)
        if first is None or len(_varying_axes(chain) | _varying_axes(first)) > 1:
            return
        scale, shift = first.scale * chain.scale, first.shift * chain.scale + chain.shift
        chain = Affine(first.x, scale, shift, (*chain.skipped, chain.x))


def _is_moderate(chain: Affine) -> bool:
    return all(np.abs(term).max() <= _LARGEST_TERM for term in (chain.scale, chain.shift))


def _varying_axes(chain: Affine) -> set[int]:
    terms = (chain.scale, chain.shift)
    return {axis for term in terms for axis in range(-term.ndim, 0) if term.shape[axis] > 1}


def _step(node: Node) -> Affine | None:
    if STEP.match(node) is None:
        return None
    operands = node.operands
    variables = [x for x in operands if not x.weight]
    if len(variables) != 1 or variables[0].dtype != FLOAT32 or variables[0].dims is None:
        return None
    x, terms = variables[0], [term for term in operands if term.weight]
    with np.errstate(all="ignore"):
        if node.op_type == "BatchNormalization":
            is_frozen = x == operands[0] and terms[0].shape != (0,)
            return _normalisation(x, terms, node.attributes["epsilon"]) if is_frozen else None
        if not _is_vector_within(terms[0], x):
            return None
        return _arithmetic(node.op_type, x, _read(terms[0]), is_first=x == operands[0])


def _arithmetic(op_type: str, x: Value, term: Array, *, is_first: bool) -> Affine | None:
    match op_type:
        case "Add":
            return Affine(x, _ONE, term)
        case "Sub":
            return Affine(x, _ONE, -term) if is_first else Affine(x, -_ONE, term)
        case "Mul":
            return Affine(x, term, _ZERO)
    return Affine(x, 1 / term, _ZERO) if is_first else None


def _normalisation(x: Value, terms: list[Value], epsilon: float) -> Affine:
    gain, bias, mean, variance = (_read(term).reshape(-1, *[1] * (x.rank - 2)) for term in terms)
    scale = gain / np.sqrt(variance + np.float32(epsilon))
    return Affine(x, scale, bias - mean * scale)


def _is_vector_within(term: Value, x: Value) -> bool:
    pairs = zip(reversed(term.shape), reversed(x.shape), strict=False)
    long = [(size, other) for size, other in pairs if size != 1]
    return term.rank <= x.rank and len(long) <= 1 and all(0 != a == b for a, b in long)


def _read(term: Value) -> Array:
    return np.asarray(term.constant, FLOAT64)
