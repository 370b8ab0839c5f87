"""Which ops are supported, and the refusal for those that are not."""

from collections import Counter
from typing import Any

from paddleops.converter.base.errors import Error, suggestion
from paddleops.converter.fluid import spelling_table
from paddleops.converter.program.interpreter import Registry
from paddleops.converter.program.ir import Program

# So many unknown types are not typos, and suggestions are slow to find.
_MOST_MISSPELT = 20


def require_support(program: Program, registry: Registry[Any]) -> None:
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


def supported_ops(registry: Registry[Any]) -> dict[str, list[str]]:
    """Each op by its latest name, with the 1.x and 2.x types that become it."""
    internal = {name for name in registry.definitions if registry.traits_of(name).internal}
    table: dict[str, list[str]] = {name: [] for name in registry.definitions.keys() - internal}
    for old_type, spelling in sorted(spelling_table().items()):
        name = old_type if spelling.canonical in internal else spelling.canonical
        table.setdefault(name, []).append(old_type)
    return dict(sorted(table.items()))
