"""Walk a program and call one function per op. The lowering and the reference share this."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from paddleops.converter.base.discovery import import_families
from paddleops.converter.base.errors import (
    Error,
    InternalError,
    RunError,
    located,
    require,
    with_op_type,
)
from paddleops.converter.program import binding, ir
from paddleops.converter.program.ir import Block, Op, Origin, Program, Var

Function = TypeVar("Function", bound=Callable[..., Any])
Traits = TypeVar("Traits")


@dataclass(frozen=True)
class Definition:
    function: Callable[..., Any]
    keeps_lod: str | None


class Registry(Generic[Traits]):
    """The functions of one package and their traits, by canonical op type."""

    def __init__(self, package: str, make_traits: Callable[..., Traits]) -> None:
        self._package = package
        self._registered: dict[str, Definition] = {}
        self._make_traits = make_traits
        self._traits: defaultdict[str, Traits] = defaultdict(make_traits)

    def register(
        self, *types: str, keeps_lod: str | None = None, **traits: Any
    ) -> Callable[[Function], Function]:
        """`keeps_lod` names the operand whose LoD the first result takes, row for row.

        `ops/traits.py` lists the traits of a lowering.
        """

        def decorate(function: Function) -> Function:
            for op_type in types:
                assert op_type not in self._registered, f"{op_type} is registered twice"
                self._registered[op_type] = Definition(function, keeps_lod)
                self._traits[op_type] = self._make_traits(**traits)
            return function

        return decorate

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        import_families(self._package)
        return self._registered

    def definition_of(self, op: Op) -> Definition:
        return op.definitions.get(self) or self.definitions[op.type]

    def traits_of(self, op: Op | str) -> Traits:
        """A user's op, or an unsupported one, has the defaults."""
        op_type = op if isinstance(op, str) else op.type
        return self._traits[op_type if op_type in self.definitions else ""]

    def unsupported(self, program: Program) -> list[Origin]:
        return self.unsupported_in(program.ops)

    def unsupported_in(self, ops: Sequence[Op]) -> list[Origin]:
        lacking = (op for op in ir.walk(ops) if op.type not in self.definitions)
        return [op.origin for op in lacking if self not in op.definitions]


@dataclass(frozen=True)
class Body:
    """A block, as the op that owns it receives it: a function of the block's parameters."""

    block: Block
    interpreter: "Interpreter"
    origin: Origin

    def __call__(self, *arguments: Any) -> list[Any]:
        self.interpreter.values.update(zip(self.block.params, arguments, strict=True))
        self.interpreter.run(self.block.ops)
        return [self.interpreter.read(var) for var in self.block.results]


class _PlacedError(Error):
    """A refusal that already names its op."""


class _PlacedRunError(_PlacedError, RunError):
    pass


# What NumPy, and the unpacking of a shape, raise for operands that do not fit.
_MISFITS = (ValueError, IndexError, ArithmeticError)


class Interpreter(ABC):
    registry: Registry[Any]

    def __init__(self, values: dict[Var, Any]) -> None:
        self.values = values
        self._withheld: dict[Var, Origin] = {}

    @abstractmethod
    def numbers(self, tensor: Any, kind: type) -> list[Any]: ...

    @abstractmethod
    def operand(self, given: Any, classes: tuple[type, ...]) -> Any: ...

    @abstractmethod
    def wrap_result(self, result: Any, lod_source: Any) -> Any:
        """Wrap a function's result for `values`, with the LoD of `lod_source`, if any."""

    @abstractmethod
    def as_output(self, value: Any) -> tuple[Any, Sequence[Any]]:
        """A fetched value's tensor and offsets."""

    def outputs(self, program: Program) -> dict[str, Any]:
        """The fetched tensors by name, and after them all their offsets."""
        tensors: dict[str, Any] = {}
        offsets: dict[str, Any] = {}
        for name, var in program.fetches:
            with located(f"{program.source}: the output {name!r}"):
                tensors[name], lod = self.as_output(self.read(var))
            offsets |= {ir.lod_name(name, level): value for level, value in enumerate(lod)}
        for name in tensors.keys() & offsets.keys():
            raise Error(f"{program.source}: the output {name!r} has the name of another's offsets")
        return tensors | offsets

    def run(self, ops: Sequence[Op]) -> None:
        for op in ops:
            try:
                self.run_op(op)
            except (_PlacedError, InternalError):
                raise
            except RunError as error:
                placed = _PlacedRunError(self._report(op, str(error)))
                placed.in_model = with_op_type(op.origin.type, str(error))
                raise placed from error.__cause__
            except Error as error:
                raise _PlacedError(self._report(op, str(error))) from error.__cause__
            except Exception as error:
                raise self._blame(op, error) from error

    def _blame(self, op: Op, error: Exception) -> Error:
        if isinstance(error, MemoryError):
            problem = "there is not enough memory for it"
        elif op.definitions:
            problem = f"its plugin raised {type(error).__name__}: {error}"
        elif isinstance(error, _MISFITS):
            problem = f"its operands and attributes do not fit together ({error})"
        else:
            return InternalError.of(error, op.origin)
        return _PlacedError(self._report(op, problem))

    def read(self, var: Var) -> Any:
        if var in self._withheld:
            raise Error(
                f"{var.name!r} is a result of {self._withheld[var]} that only training uses, "
                "or that its attributes leave out, and is not computed"
            )
        return self.values[var]

    def run_op(self, op: Op) -> None:
        definition = self.registry.definition_of(op)
        kwargs = {name: ir.map_vars(value, self.read) for name, value in op.kwargs.items()}
        if op.blocks:
            kwargs["blocks"] = [Body(block, self, op.origin) for block in op.blocks]
        given = binding.match(
            definition.function, ir.map_vars(op.args, self.read), kwargs, op.origin
        )
        returned = self.call(op, definition.function, given)

        lod_source = given.get(definition.keeps_lod or "")
        if isinstance(lod_source, list | tuple):
            lod_source = lod_source[0]
        results = returned if type(returned) is tuple else (returned,)
        for position, targets in enumerate(op.results):
            result = results[position] if position < len(results) else None
            if result is None:
                self._withheld.update(dict.fromkeys(targets, op.origin))
            elif targets:
                self._assign(targets, result, lod_source if position == 0 else None)

    def call(self, op: Op, function: Callable[..., Any], given: dict[str, Any]) -> Any:
        return function(**binding.convert(function, given, op.origin, self), **op.hints)

    def _assign(self, targets: tuple[Var, ...], result: Any, lod_source: Any) -> None:
        items = result if isinstance(result, list) else [result]
        require(
            len(items) == len(targets),
            f"it gives {len(items)} results for the {len(targets)} names "
            f"{', '.join(repr(var.name) for var in targets)}",
        )
        for var, item in zip(targets, items, strict=True):
            self.values[var] = self.wrap_result(item, lod_source)

    def _report(self, op: Op, problem: str) -> str:
        slots = [(f"operand {position}", value) for position, value in enumerate(op.args)]
        slots += [(op.origin.spell(name, True), value) for name, value in op.kwargs.items()]
        operands = [
            f"  {slot} = {var.name!r}: {self.values[var]}"
            for slot, value in slots
            for var in ir.vars_in(value)
            if var in self.values
        ]
        return "\n".join([f"{op.origin}: {problem}", *operands[:8]])
