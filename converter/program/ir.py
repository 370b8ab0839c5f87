"""The one form that every reader yields, and that lowerings and the reference consume."""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from paddleops.converter.base.dtypes import Array, DType

Release: TypeAlias = tuple[int, ...]  # major, minor and, where it is known, patch


@dataclass(frozen=True)
class Var:
    """One value of a Paddle variable. Feeds and weights are version 0; each write adds one."""

    name: str
    version: int = 0
    is_internal: bool = False  # we added it, so the user's file has no such variable


@dataclass(frozen=True)
class Feed:
    name: str
    dtype: DType
    shape: tuple[int | str, ...]  # a dynamic dimension is its name
    lod_level: int = 0
    stands_for: Var | None = None  # where a cut or a new name has made it differ from `name`

    @property
    def var(self) -> Var:
        return self.stands_for or Var(self.name)

    @classmethod
    def declared(
        cls, name: str, dtype: DType, shape: Sequence[int | str], lod_level: int = 0
    ) -> "Feed":
        """A feed whose negative sizes are dynamic dimensions, still to be named."""
        dims = tuple(
            dim_name(name, axis) if isinstance(size, int) and size < 0 else size
            for axis, size in enumerate(shape)
        )
        return cls(name, dtype, dims, lod_level)


@dataclass(frozen=True, eq=False)
class Weight:
    """A constant that is read, or computed, only when it is needed."""

    dtype: DType
    shape: tuple[int, ...]
    read: Callable[[], Array]
    stored: tuple[Path, int] | None = None  # the file and offset of its bytes, if it is as saved
    steps: int = 0  # the folded ops that each read computes

    @classmethod
    def of(cls, array: Array) -> "Weight":
        return cls(array.dtype, array.shape, lambda: array)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize


@dataclass(frozen=True)
class Origin:
    """Where an op stands in the user's file, and how that file spells things."""

    place: str
    type: str
    spell: Callable[[str, bool], str] = lambda parameter, is_tensor: parameter
    saved: Any = field(default=None, compare=False, repr=False)  # the SavedOp, where there is one

    def __str__(self) -> str:
        return f"{self.place} ({self.type})"


@dataclass(frozen=True)
class Block:
    params: tuple[Var, ...]
    ops: tuple["Op", ...]
    results: tuple[Var, ...]
    local_names: frozenset[str] = frozenset()  # these hide outer variables of the same names


@dataclass(frozen=True)
class Unassigned:
    """What a variable holds on a path that has not yet assigned it."""

    def __str__(self) -> str:
        return "a variable that nothing has assigned"


@dataclass(frozen=True, eq=False)
class Op:
    """A call of a canonical op. Any argument may be a Var, a plain value, or a list of them."""

    type: str
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    results: tuple[tuple[Var, ...], ...]  # a variadic result has many Vars, an unwanted one none
    origin: Origin
    blocks: tuple[Block, ...] = ()
    definitions: Mapping[object, Any] = field(default_factory=dict)  # a user's own, by registry
    hints: Mapping[str, bool] = field(default_factory=dict)  # for the lowering: see `binding.Hint`

    @cached_property
    def reads(self) -> list[Var]:
        return list(vars_in([self.args, list(self.kwargs.values())]))

    @cached_property
    def all_reads(self) -> list[Var]:
        """What it reads, and what its blocks read and yield."""
        ops = list(walk([self]))
        yielded = [var for op in ops for block in op.blocks for var in block.results]
        return [var for op in ops for var in op.reads] + yielded

    @cached_property
    def writes(self) -> list[Var]:
        return list(vars_in(self.results))


@dataclass(frozen=True)
class Program:
    source: str
    format: str
    release: Release
    feeds: tuple[Feed, ...]
    weights: Mapping[str, Weight]
    ops: tuple[Op, ...]
    fetches: tuple[tuple[str, Var], ...]  # each output's name, and its variable
    files: tuple[Path, ...] = field(default=())  # all that it was read from
    declared_type: "DeclaredType" = lambda name: None
    python_ops: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # of its plugins


# What the file declares of a variable, if anything. It is often wrong, and so a last resort.
DeclaredType: TypeAlias = Callable[[str], Feed | None]


def walk(ops: Sequence[Op]) -> Iterator[Op]:
    """Every op, those of nested blocks included."""
    for op in ops:
        yield op
        for block in op.blocks:
            yield from walk(block.ops)


def map_ops(ops: Sequence[Op], change: Callable[[Op], Op]) -> tuple[Op, ...]:
    """Change every op, those of nested blocks first."""
    changed = []
    for op in ops:
        blocks = tuple(replace(block, ops=map_ops(block.ops, change)) for block in op.blocks)
        changed.append(change(replace(op, blocks=blocks) if blocks else op))
    return tuple(changed)


def dependencies(ops: Iterable[Op]) -> dict[Var, list[Var]]:
    """For each result of the ops, all that its op reads."""
    found: dict[Var, list[Var]] = {}
    for op in ops:
        found |= dict.fromkeys(op.writes, op.all_reads)
    return found


def ancestors(
    variables: Iterable[Var], needs: Mapping[Var, Sequence[Var]], stops: Container[Var] = ()
) -> set[Var]:
    """The variables and all that they need in turn. The walk goes no further back than `stops`."""
    found: set[Var] = set()
    pending = list(variables)
    while pending:
        if (var := pending.pop()) not in found:
            found.add(var)
            pending += () if var in stops else needs.get(var, ())
    return found


def vars_in(argument: Any) -> Iterator[Var]:
    if isinstance(argument, Var):
        yield argument
    elif isinstance(argument, list | tuple):
        for item in argument:
            yield from vars_in(item)


def map_vars(argument: Any, function: Callable[[Var], Any]) -> Any:
    if isinstance(argument, Var):
        return function(argument)
    if isinstance(argument, list | tuple):
        return type(argument)(map_vars(item, function) for item in argument)
    return argument


def lod_name(name: str, level: int) -> str:
    return f"{name}.lod{level}"


def dim_name(name: str, axis: int) -> str:
    return f"{name}_dim{axis}"


def describe_tensor(dtype: DType, shape: Sequence[object], lod_level: int = 0) -> str:
    text = f"{dtype}[{', '.join(map(str, shape))}]"
    return f"{text} with {lod_level} LoD level{'s' * (lod_level > 1)}" if lod_level else text
