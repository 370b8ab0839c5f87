"""Find the seeds that dynamic-to-static gave to a function with an early `return`.

Such a function starts with its result set to a float64 zero, the seed, and a flag says whether it
has returned. No run reads the seed, but in a branch or a loop it meets the true result, which is of
another type. Carrying both types would give the same results, in twice the nodes.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from paddleops.converter.base.dtypes import FLOAT64
from paddleops.converter.fluid.special_variables import as_unbound, blocks_in
from paddleops.converter.formats.saved import SavedBlock, SavedOp
from paddleops.converter.program.ir import DeclaredType

FIRST_WITH_SEEDS, FIRST_WITHOUT_SEEDS = (2, 0), (2, 4)
_NAME = "__return_value_init"
_BOOL_CODE, _FLOAT64_CODE = 0, 6
_COPIES = ("assign", "select_input")
_KEEP_TRUTH = (*_COPIES, "logical_not", "cast")
_CONTROL = ("conditional_block", "while")


def without_return_seeds(main: SavedBlock, declared_type: DeclaredType) -> SavedBlock:
    """The block with each such zero marked as a variable that is not yet bound."""
    ops = [op for block in blocks_in(main) for op in block.ops]
    seeds = _seed_names(ops, declared_type)
    return _unbound(main, seeds) if seeds else main


def _unbound(block: SavedBlock, seeds: set[str]) -> SavedBlock:
    ops = []
    for op in block.ops:
        if _is_zero(op, _FLOAT64_CODE) and seeds.intersection(op.output("Out")):
            op = as_unbound(op)
        inner = {n: _unbound(v, seeds) for n, v in op.attrs.items() if isinstance(v, SavedBlock)}
        ops.append(replace(op, attrs={**op.attrs, **inner}))
    return replace(block, ops=ops)


def _seed_names(ops: Sequence[SavedOp], declared_type: DeclaredType) -> set[str]:
    """Before Paddle 2.2 a seed has no name to know it by."""
    zeros = {name for op in ops if _is_zero(op, _FLOAT64_CODE) for name in op.output("Out")}
    named = {name for name in zeros if name.startswith(_NAME)}
    if named or not zeros:
        return named
    flow = _Flow(ops)
    return {name for name in zeros if flow.is_seed(name, declared_type)}


def _is_zero(op: SavedOp, dtype: int) -> bool:
    attrs = [op.attrs.get(name) for name in ("dtype", "shape", "value")]
    return op.type == "fill_constant" and attrs == [dtype, [1], 0] and not any(op.inputs.values())


class _Flow:
    """Where values go, by the names of their variables."""

    def __init__(self, ops: Sequence[SavedOp]) -> None:
        self._readers: dict[str, list[SavedOp]] = defaultdict(list)
        self._writers: dict[str, list[SavedOp]] = defaultdict(list)
        for op in (op for op in ops if op.type not in _CONTROL):
            for name in (name for names in op.inputs.values() for name in names):
                self._readers[name].append(op)
            for name in op.output("Out"):
                self._writers[name].append(op)
        flags = {name for op in ops if _is_zero(op, _BOOL_CODE) for name in op.output("Out")}
        self._from_flags = self._reach(flags, lambda op: op.type in _KEEP_TRUTH)

    def is_seed(self, zero: str, declared_type: DeclaredType) -> bool:
        """Whether it is only copied, beside a value of another type, until a flag chooses."""
        copies = self._reach({zero}, lambda op: op.type in _COPIES and not self._asks_flag(op))
        readers = [op for name in copies for op in self._readers[name]]
        if any(op.type not in _COPIES for op in readers) or not any(map(self._asks_flag, readers)):
            return False
        writers = [op for name in copies for op in self._writers[name] if op.type in _COPIES]
        others = [declared_type(name) for op in writers for name in op.inputs.get("X", ())]
        return any(x and (x.dtype != FLOAT64 or len(x.shape) != 1) for x in others)

    def _asks_flag(self, op: SavedOp) -> bool:
        return not self._from_flags.isdisjoint(op.inputs.get("Mask", ()))

    def _reach(self, sources: set[str], passes: Callable[[SavedOp], bool]) -> set[str]:
        reached, waiting = set(sources), list(sources)
        while waiting:
            name = waiting.pop()
            for op in self._readers[name]:
                if passes(op) and name in op.inputs.get("X", ()):
                    waiting += set(op.output("Out")) - reached
                    reached.update(op.output("Out"))
        return reached
