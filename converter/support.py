"""Which ops are supported, and the refusal for those that are not."""

from collections import Counter

from paddleops.converter.base.errors import Error, suggestion
from paddleops.converter.fluid import spelling_table
from paddleops.converter.program.interpreter import Registry
from paddleops.converter.program.ir import Program

# Steps that translation adds, which no Paddle has.
_OWN_OPS = frozenset(
    """after_assertions align_axis assign_array at_least_1d cast_like lengths_from_offsets
    mark_no_detections mask_selects none_is_empty one_hot_column rows_as_sequences
    rows_in_sequences running_totals tile_as unassigned""".split()
)

# More unknown types than this are no slips of the hand, and suggestions are slow.
_MOST_MISSPELT = 20


def require_support(program: Program, registry: Registry) -> None:
    """Refuse, before any work, with every op that the registry lacks."""
    missing = registry.unsupported(program)
    if not missing:
        return
    known = registry.definitions if program.format == "PIR" else spelling_table()
    counts = Counter(origin.type for origin in missing)
    if len(counts) > _MOST_MISSPELT:
        known = {}
    first = {o.type: o.place.removeprefix(f"{program.source}, ") for o in reversed(missing)}
    lines = [
        f"  {op_type} x{count}, first at {first[op_type]}.{suggestion(op_type, known)}"
        for op_type, count in sorted(counts.items())
    ]
    heading = f"{program.source} has unsupported ops (`paddleops ops` lists the supported ones):"
    advice = "With --plugin, a lowering converts such an op, and a NumPy function also checks it."
    raise Error("\n".join([heading, *lines, advice]))


def supported_ops(registry: Registry) -> dict[str, list[str]]:
    """Each op by its latest name, with the 1.x and 2.x types that become it."""
    table: dict[str, list[str]] = {name: [] for name in registry.definitions.keys() - _OWN_OPS}
    for old_type, spelling in sorted(spelling_table().items()):
        name = old_type if spelling.canonical in _OWN_OPS else spelling.canonical
        table.setdefault(name, []).append(old_type)
    return dict(sorted(table.items()))
