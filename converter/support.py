"""Which ops are supported, and the refusal for those that are not."""

from collections import Counter

from paddleops.converter.errors import Error, suggestion
from paddleops.converter.fluid import spellings
from paddleops.converter.interpreter import Registry
from paddleops.converter.program import Program


def require_support(program: Program, registry: Registry) -> None:
    """Refuse, before any work, with every op that the registry lacks."""
    missing = registry.unsupported(program)
    if not missing:
        return
    known = registry.definitions if program.format == "PIR" else spellings()
    counts = Counter(origin.type for origin in missing)
    first = {o.type: o.place.removeprefix(f"{program.source}, ") for o in reversed(missing)}
    lines = [
        f"  {op_type} x{count}, first at {first[op_type]}.{suggestion(op_type, known)}"
        for op_type, count in sorted(counts.items())
    ]
    heading = f"{program.source} has unsupported ops (`paddleops ops` lists the supported ones):"
    raise Error("\n".join([heading, *lines]))
