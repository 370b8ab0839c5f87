"""An op on its way to the canonical form, as a spelling's rewrite sees it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from paddleops.converter.program.ir import Block, Op, Origin, Var


@dataclass
class Draft:
    """`kwargs` has canonical names by now. A slot's value is a list of Vars."""

    type: str
    kwargs: dict[str, Any]
    results: list[tuple[Var, ...]]
    origin: Origin
    earlier: Mapping[str, Any]  # how the saving release differs from today's, from `releases.py`
    blocks: tuple[Block, ...] = ()
    _before: list[Op] = field(default_factory=list)
    _after: list[Op] = field(default_factory=list)

    def before(self, op_type: str, **kwargs: Any) -> Var:
        """The result of a canonical op that runs first."""
        result = Var(f"{op_type}#{len(self._before)}", is_internal=True)
        self._before.append(Op(op_type, (), kwargs, ((result,),), self.origin))
        return result

    def after(self, op_type: str, position: int = 0, **kwargs: Any) -> None:
        """Pass a result through a canonical op, as its first operand."""
        for var in self.results[position]:
            self._after.append(Op(op_type, (var,), kwargs, ((var,),), self.origin))

    def ops(self) -> list[Op]:
        op = Op(self.type, (), self.kwargs, tuple(self.results), self.origin, self.blocks)
        return [*self._before, op, *self._after]
