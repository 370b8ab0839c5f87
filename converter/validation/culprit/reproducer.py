"""The op that differs, with its operands, as a `program.json` of its own."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error
from paddleops.converter.editing.variables import inferred_types
from paddleops.converter.loading import load
from paddleops.converter.program.ir import Op, Program, Var, lod_name
from paddleops.converter.reference import evaluate
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.validation.culprit.to_program_json import Entry, entries_for
from paddleops.converter.validation.dataflow import Usage
from paddleops.converter.validation.verdict.comparison import compare
from paddleops.converter.validation.verdict.op_by_op import Difference


@dataclass(frozen=True)
class Reproducer:
    document: dict[str, Any]
    weights: dict[str, Array]
    feeds: dict[str, Array]
    program: Program
    result: Array


def reproducers(program: Program, difference: Difference) -> Iterator[Reproducer]:
    """The op alone; then with the ops that it was merged with, where there are any."""
    builder = _Builder(program, difference)
    groups = [list(ops) for _, ops in groupby(difference.ops, lambda op: op.origin)]
    # What is computed from weights alone is saved as a weight.
    groups = [*filter(builder.varies, groups[:-1]), groups[-1]]
    entries = [builder.entry_for(ops) for ops in groups]
    for start in dict.fromkeys([len(groups) - 1, 0]):
        chosen = [entry for entry in entries[start:] if entry]
        ops = [op for group in groups[start:] for op in group]
        is_spelt = len(chosen) == len(entries[start:])
        if is_spelt and (reproducer := builder.confirm(chosen, ops, difference.var)):
            yield reproducer


class _Builder:
    def __init__(self, program: Program, difference: Difference) -> None:
        self._values = difference.values
        self._types = inferred_types(program)
        self._usage = Usage(program)
        self._fed = {feed.var for feed in program.feeds}

    def varies(self, ops: Sequence[Op]) -> bool:
        return self._is_from_feeds(ops[-1].writes)

    def entry_for(self, ops: Sequence[Op]) -> Entry | None:
        results = [var for op in ops for var in op.writes if var in self._values]
        entries = entries_for(ops, self._values)
        return next((e for e in entries if self.confirm([e], ops, results[-1])), None)

    def confirm(self, entries: list[Entry], ops: Sequence[Op], result: Var) -> Reproducer | None:
        """The entries as a program, if the reference gets the ops' result from it."""
        named = {name for entry in entries for names in entry["inputs"].values() for name in names}
        written = {var for op in ops for var in op.writes}
        operands = {v: None for op in ops for v in op.reads if v.name in named and v not in written}
        if not all(isinstance(self._values.get(var), Ragged) for var in (*operands, result)):
            return None
        weights, feeds = self._arrays(list(operands))
        document = {
            "vars": [self._declaration(var, var.name in weights) for var in operands],
            "ops": entries,
            "feed": [var.name for var in operands if var.name in feeds],
            "fetch": [result.name],
        }
        try:
            json.dumps(document, allow_nan=False)  # its syntax has no infinity
            program = load(document, weights)
            (computed, *_) = evaluate(program, feeds).values()
        except (Error, ValueError):
            return None
        is_same = compare(computed, self._values[result].data).verdict == "ok"
        return Reproducer(document, weights, feeds, program, computed) if is_same else None

    def _arrays(self, operands: Sequence[Var]) -> tuple[dict[str, Array], dict[str, Array]]:
        weights, feeds = {}, {}
        for var in operands:
            x = self._values[var]
            if x.lod or self._is_from_feeds([var]):
                feeds[var.name] = x.data
                feeds |= {lod_name(var.name, level): offsets for level, offsets in enumerate(x.lod)}
            else:
                weights[var.name] = x.data
        return weights, feeds

    def _declaration(self, var: Var, is_weight: bool) -> dict[str, Any]:
        """Sizes stay dynamic where they were, since a lowering may depend on that."""
        x = self._values[var]
        shape = self._types[var].shape if var in self._types and not is_weight else x.data.shape
        sizes = [dim if isinstance(dim, int) else -1 for dim in shape]
        more = {"persistable": True} if is_weight else {"lod_level": len(x.lod)} if x.lod else {}
        return {"name": var.name, "dtype": x.data.dtype.name, "shape": sizes, **more}

    def _is_from_feeds(self, variables: Sequence[Var]) -> bool:
        return not self._fed.isdisjoint(self._usage.ancestors(variables))
