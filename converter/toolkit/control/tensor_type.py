"""What is known of a tensor whichever path the run takes to it."""

from dataclasses import dataclass, replace

from paddleops.converter.base.dtypes import INT64, DType
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.value import REFUSAL, Dim, Node, Value


@dataclass(frozen=True)
class TensorType:
    """A size or a level of offsets is None where it depends on the path."""

    dtype: DType
    dims: tuple[Dim | None, ...] | None
    lod: tuple[Value | None, ...] = ()
    is_sequence: bool = False

    @classmethod
    def of(cls, x: Value) -> "TensorType":
        return cls(x.dtype, x.dims, x.lod, x.is_sequence)

    @property
    def lost_lod(self) -> tuple[Value, ...]:
        """Stand-ins for a LoD whose depth depends on the path. Using them is refused."""
        return tuple(x for x in self.lod if x is not None and x.node.op_type == REFUSAL)

    @property
    def levels(self) -> int:
        return 0 if self.lost_lod else len(self.lod)

    @property
    def is_number(self) -> bool:
        """Whether it may be a Python number, or the exporter's placeholder for a variable."""
        return self.dims in ((), (1,)) and not self.lod

    @property
    def form(self) -> tuple[DType, int | None]:
        """The dtype and the rank."""
        return self.dtype, None if self.dims is None else len(self.dims)

    def join(self, other: "TensorType", name: str) -> "TensorType":
        require(
            self.dtype == other.dtype,
            f"{name} is {self.dtype} on one path, and {other.dtype} on another",
        )
        dims = None
        if self.dims is not None and other.dims is not None and len(self.dims) == len(other.dims):
            dims = tuple(a if a == b else None for a, b in zip(self.dims, other.dims, strict=True))
        return replace(self, dims=dims, lod=self._join_lod(other, name))

    def _join_lod(self, other: "TensorType", name: str) -> tuple[Value | None, ...]:
        if lost := self.lost_lod or other.lost_lod:
            return lost
        if self.levels == other.levels:
            return tuple(a if a == b else None for a, b in zip(self.lod, other.lod, strict=True))
        reason = (
            f"the LoD of {name} is needed, but cannot be followed: "
            f"its depth is {self.levels} on one path, and {other.levels} on another"
        )
        node = Node(REFUSAL, (), {"reason": reason}, current().main, serial=-1)
        offsets = Value(node, 0, INT64, (Value(node, 1, INT64, ()),))
        return (offsets,) * max(self.levels, other.levels)

    def visible(self) -> "TensorType":
        """Without the sizes and offsets that were computed inside a finished Loop or If."""
        dims = self.dims and tuple(None if _is_hidden(dim) else dim for dim in self.dims)
        return replace(self, dims=dims, lod=tuple(None if _is_hidden(x) else x for x in self.lod))


def _is_hidden(known: Dim | None) -> bool:
    return isinstance(known, Value) and not known.node.scope.is_open
