"""Which ops are supported, and the refusal for those that are not."""

import re
from collections import Counter
from typing import Any

from paddleops.converter.base.errors import Error, suggestion
from paddleops.converter.fluid import spelling_table
from paddleops.converter.program.interpreter import Registry
from paddleops.converter.program.ir import Program

# So many unknown types are not typos, and suggestions are slow to find.
_MOST_MISSPELT = 20
# Ops that are left out on purpose, by patterns of their types.
_LEFT_OUT = {
    r"sparse_(?!attention|momentum)\w+|\w+_sp_?": "Sparse tensors have no form in ONNX Runtime.",
    r"""c_\w+|dist(ributed)?_\w+|all_(gather|reduce|to_all)_?|alltoall|barrier|broadcast_?
    |reduce_scatter|global_(gather|scatter)|(p_|partial_)?(send|recv)(_v2|_barrier)?|prefetch
    |fetch_barrier|listen_and_serv|partial_allgather|mp_allreduce_sum_?|pu(ll|sh)_\w+""": (
        "It talks to other processes: export the model for one device."
    ),
    r"warp(ctc|rnnt)|yolo(v3)?_loss|hierarchical_sigmoid|hsigmoid_loss|nce|linear_chain_crf": (
        "It is a loss that only training needs."
    ),
    "auc": "It keeps counts from one run to the next, which an ONNX model cannot.",
}


class Unsupported(Error):
    """The program has ops that have no definition."""


def require_support(program: Program, registry: Registry[Any]) -> None:
    """Refuse, before any work, with every op that the registry lacks."""
    missing = registry.unsupported(program)
    if not missing:
        return
    counts = Counter(origin.type for origin in missing)
    # Paddle misspells nothing that it saves.
    may_be_typos = program.format == "program.json" and len(counts) <= _MOST_MISSPELT
    known = spelling_table() if may_be_typos else {}
    first = {o.type: o.place.removeprefix(f"{program.source}, ") for o in reversed(missing)}
    lines = [
        f"  {name} x{count}, first at {first[name]}.{_reason(name) or suggestion(name, known)}"
        for name, count in sorted(counts.items())
    ]
    heading = f"{program.source} has unsupported ops (`paddleops ops` lists the supported ones):"
    advice = "With --plugin, a lowering converts such an op, and a NumPy function also checks it."
    raise Unsupported("\n".join([heading, *lines, advice]))


def _reason(op_type: str) -> str:
    reasons = (why for types, why in _LEFT_OUT.items() if re.fullmatch(types, op_type, re.VERBOSE))
    return "".join(f" {why}" for why in reasons)


def supported_ops(registry: Registry[Any]) -> dict[str, list[str]]:
    """Each op by its latest name, with the 1.x and 2.x types that become it."""
    internal = {name for name in registry.definitions if registry.traits_of(name).internal}
    table: dict[str, list[str]] = {name: [] for name in registry.definitions.keys() - internal}
    for old_type, spelling in sorted(spelling_table().items()):
        name = old_type if spelling.canonical in internal else spelling.canonical
        table.setdefault(name, []).append(old_type)
    return dict(sorted(table.items()))
