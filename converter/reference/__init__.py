"""The reference: each canonical op in NumPy, written apart from its lowering as a check on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.program.feeds import require_known_names
from paddleops.converter.program.interpreter import Interpreter, Registry
from paddleops.converter.program.ir import Op, Program, Var, Weight
from paddleops.converter.reference.ragged import Ragged, fed_tensor


@dataclass(frozen=True)
class _Traits:
    """What `computes` takes beside `keeps_lod`. The traits of the op itself are its lowering's."""

    takes_complex: bool = False  # other functions might drop the imaginary part, so are refused


_REGISTRY = Registry(__name__, _Traits)
computes = _REGISTRY.register


class Evaluation(Interpreter):
    """Every tensor is held as a Ragged. A parameter annotated `Array` gets only its data."""

    registry = _REGISTRY

    def __init__(self, program: Program, feeds: Mapping[str, Any]) -> None:
        require_known_names(feeds, program.feeds)
        values: dict[Var, Any] = {Var(name): weight for name, weight in program.weights.items()}
        values |= {feed.var: fed_tensor(feeds, feed) for feed in program.feeds}
        super().__init__(values)
        self.program = program

    def results(self) -> dict[str, Array]:
        with np.errstate(all="ignore"):
            self.run(self.program.ops)
        return self.outputs(self.program)

    def read(self, var: Var) -> Any:
        if isinstance(weight := self.values.get(var), Weight):
            self.values[var] = Ragged(weight.read())
        return super().read(var)

    def call(self, op: Op, function: Callable[..., Any], given: dict[str, Any]) -> Any:
        if not op.blocks and not _REGISTRY.traits_of(op).takes_complex:
            tensors = [x.data for x in map(self.read, op.reads) if isinstance(x, Ragged)]
            require(
                not any(map(np.iscomplexobj, tensors)), "it is not supported for complex numbers"
            )
        return super().call(op, function, given)

    def numbers(self, tensor: Any, kind: type) -> list[Any]:
        require(isinstance(tensor, Ragged), f"it must be numbers, not {tensor}")
        return list(tensor.data.ravel().tolist())

    def operand(self, given: Any, classes: tuple[type, ...]) -> Any:
        if isinstance(given, classes):
            return given
        return given.data if isinstance(given, Ragged) and np.ndarray in classes else None

    def wrap_result(self, result: Any, lod_source: Any) -> Any:
        if isinstance(result, np.ndarray | np.generic):
            result = Ragged(np.asarray(result))
        is_shared = isinstance(result, Ragged) and isinstance(lod_source, Ragged)
        return Ragged(result.data, lod_source.lod) if is_shared else result

    def as_output(self, value: Any) -> tuple[Array, Sequence[Array]]:
        require(isinstance(value, Ragged), f"it is {value}, and not a tensor")
        return np.array(value.data, order="C"), [np.array(level, np.int64) for level in value.lod]


def evaluate(program: Program, feeds: Mapping[str, Any]) -> dict[str, Array]:
    return Evaluation(program, feeds).results()
