"""Bounds far above real use, past which a file is refused before it can exhaust the machine."""

import math
import sys
from dataclasses import dataclass

from paddleops.converter.base.errors import Error

MB = 2**20

JSON_BYTES = 64 * MB
JSON_CONTAINERS = 3_000_000
PROGRAM_DESC_BYTES = 256 * MB
CONFIG_BYTES = 4 * MB
OPS = 200_000
VARIABLES = 1_000_000
NESTING = 32
RANK = 32
LOD_LEVELS = 8
ELEMENTS = 2**48
ARCHIVE_MEMBERS = 100_000

# What a few bytes of attributes or declared sizes may make a conversion do.
NODES_PER_OP = 20_000
NODES_IN_ALL = 200_000  # and 200 for each op
LIST_ITEMS = 10_000
TABLE_ELEMENTS = 2**22
# Folding stops making constants larger than their operands once they add up to this.
FOLDED_GROWTH_BYTES = 32 * MB


@dataclass(frozen=True)
class Budget:
    """What all of a program's ops together may become."""

    nodes: int = sys.maxsize
    constant_bytes: int = sys.maxsize

    @classmethod
    def of(cls, op_count: int, weight_bytes: int) -> "Budget":
        """A weight may be widened from int8, and stored in several layouts."""
        return cls(NODES_IN_ALL + 200 * op_count, 64 * MB + 16 * weight_bytes)

    def check_nodes(self, count: int) -> None:
        require_at_most(count, self.nodes, "ONNX nodes in all")

    def check_constants(self, nbytes: int) -> None:
        require_at_most(nbytes, self.constant_bytes, "bytes of constants in all")


def unpacked_bytes(packed: int) -> int:
    """Trained weights shrink to about a half, and pruned ones to a tenth."""
    return 256 * MB + 100 * packed


def require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise Error(f"it has more than {limit:,} {what}, which is the limit")


def require_small_table(*sizes: int) -> None:
    """Call this before computing a constant whose size the file's length does not bound."""
    require_at_most(math.prod(sizes), TABLE_ELEMENTS, "constants to compute")
