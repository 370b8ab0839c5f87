"""Find the sequence_pool ops that read a feed's embeddings, so that they are lowered together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.graph.builder import current
from paddleops.converter.ops import Lowering
from paddleops.converter.ops.nn.embedding import NO_PADDING
from paddleops.converter.ops.sequence.pooled_embeddings import Pooling, Slot, Table
from paddleops.converter.program import binding
from paddleops.converter.program.ir import Feed, Op, Program, Var, lod_name
from paddleops.converter.toolkit import Value, reshape

_LOOKUPS = ("embedding", "lookup_table")


def lower_pooled_embeddings(
    program: Program,
    inputs: Callable[[Sequence[Feed]], dict[Var, Value]],
    offsets: Mapping[str, Value],
) -> tuple[dict[Var, Value], Program]:
    """The results of those ops, and the program without the ops and feeds that they use up.

    `inputs` gives the feeds and weights. The `offsets` are the graph's inputs, not yet checked.
    """
    target = current().target
    is_wanted = target.optimize and target.cheap_control_flow and target.index_checks
    pools = _pools_by_lookup(program) if is_wanted else {}
    if not pools:
        return {}, program
    # Lowering them one by one checks their operands and attributes. Its nodes are thrown away.
    with current().nested_scope():
        trial = _Trial(inputs(program.feeds))
        trial.run([op for op in program.ops if op in pools])
        trial.run([pool for readers in pools.values() for pool in readers])

    groups: dict[tuple[Any, ...], dict[Op, Slot]] = defaultdict(dict)
    done: set[Op] = set()
    for lookup, slot in _slots(program, pools, trial, offsets):
        rows = slot.table.rows
        for pool in pools[lookup]:
            pooling = Pooling(**{k: v for k, v in trial.arguments[pool].items() if k != "x"})
            groups[pooling, slot.ids.rank, rows.shape[1], rows.dtype][pool] = slot
        done |= {lookup, *pools[lookup]}

    results = {}
    for (pooling, *_), slots in groups.items():
        for pool, rows in zip(slots, pooling.of(list(slots.values())), strict=True):
            var = pool.writes[0]
            results[var] = reshape(rows, [rows.shape[0], *trial.values[var].shape[1:]])
    return results, _without(program, done)


class _Trial(Lowering):
    """Remembers what each lowering was called with."""

    def __init__(self, values: dict[Var, Any]) -> None:
        super().__init__(values)
        self.arguments: dict[Op, dict[str, Any]] = {}

    def call(self, op: Op, function: Callable[..., Any], given: dict[str, Any]) -> Any:
        result = super().call(op, function, given)
        self.arguments[op] = binding.convert(function, given, op.origin, self)
        return result


def _pools_by_lookup(program: Program) -> dict[Op, list[Op]]:
    """The look-ups of one id a row whose results are only pooled."""
    feeds = {
        feed.var
        for feed in program.feeds
        if (feed.dtype, feed.lod_level) == (INT64, 1) and feed.shape[1:] in ((), (1,))
    }
    if not feeds:
        return {}

    def is_lookup(op: Op) -> bool:
        is_plain = op.type in _LOOKUPS and not op.definitions and len(op.writes) == 1
        others = [var for var in op.reads if var not in feeds]
        return is_plain and len(op.reads) == 2 and len(others) == 1 and _is_weight(program, *others)

    reads, pools = _read_counts(program), defaultdict(list)
    for op in program.ops:
        is_pool = op.type == "sequence_pool" and not op.definitions and len(op.reads) == 1
        if is_pool and op.results[0] and not any(reads[var] for var in op.writes[1:]):
            pools[op.reads[0]].append(op)
    return {
        op: pools[op.writes[0]]
        for op in program.ops
        if is_lookup(op) and 0 < len(pools[op.writes[0]]) == reads[op.writes[0]]
    }


def _slots(
    program: Program, lookups: Iterable[Op], trial: _Trial, offsets: Mapping[str, Value]
) -> Iterator[tuple[Op, Slot]]:
    """Those of one table come one after another."""
    names = {feed.var: lod_name(feed.name, 0) for feed in program.feeds}
    for weight, readers in _lookups_by_table(program, lookups).items():
        if table := _table_of(weight, readers, trial):
            for op in readers:
                (name,) = (names[var] for var in op.reads if var != weight)
                ids = trial.arguments[op]["x"].with_lod(())
                yield op, Slot(ids, offsets[name], name, table, op.origin)


def _lookups_by_table(program: Program, lookups: Iterable[Op]) -> dict[Var, list[Op]]:
    """Only tables that nothing else reads, since the file would have to hold those twice."""
    tables = defaultdict(list)
    for op in lookups:
        tables[next(var for var in op.reads if _is_weight(program, var))].append(op)
    reads = _read_counts(program)
    return {table: ops for table, ops in tables.items() if len(ops) == reads[table]}


def _table_of(weight: Var, lookups: Sequence[Op], trial: _Trial) -> Table | None:
    """None unless the look-ups agree on the padding id, and that is a row of the table."""
    given = [trial.arguments[op] for op in lookups]
    rows = given[0]["weight"].weight
    padding_idx, *others = {each.get("padding_idx", NO_PADDING) for each in given}
    if rows is None or not rows.size or others or not NO_PADDING <= padding_idx < rows.shape[0]:
        return None
    return Table.of(rows, weight.name, padding_idx)


def _without(program: Program, done: set[Op]) -> Program:
    rest = replace(program, ops=tuple(op for op in program.ops if op not in done))
    reads = _read_counts(rest)
    return replace(rest, feeds=tuple(feed for feed in program.feeds if reads[feed.var]))


def _read_counts(program: Program) -> Counter[Var]:
    fetched = [var for _, var in program.fetches]
    return Counter([*fetched, *(var for op in program.ops for var in op.all_reads)])


def _is_weight(program: Program, var: Var) -> bool:
    return var.version == 0 and var.name in program.weights
