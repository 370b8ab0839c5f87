"""Slots of gradient ops that name a gradient which does not exist."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from paddleops.converter.formats.saved import SavedOp

_EMPTY = "@EMPTY@"


def without_absent_gradients(ops: Sequence[SavedOp], given: Collection[str]) -> list[SavedOp]:
    """Empty each input slot that holds `@EMPTY@`, or a second-order gradient that no op writes.

    Paddle 1 names the latter for each weight, and its kernels take them for 0.
    """
    written = {name for op in ops for names in (op.outputs or {}).values() for name in names}

    def is_absent(name: str) -> bool:
        is_unwritten = name not in written and name not in given
        return name == _EMPTY or (is_unwritten and name.count("@GRAD") > 1)

    def cleaned(op: SavedOp) -> SavedOp:
        inputs = {
            slot: names for slot, names in op.inputs.items() if not all(map(is_absent, names))
        }
        return replace(op, inputs=inputs)

    return [cleaned(op) if op.type.endswith("_grad") else op for op in ops]
