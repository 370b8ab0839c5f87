"""Cut a program at variables of its main block. Ops outside the cut need no support."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from paddleops.converter.base.errors import Error, note, require, suggestion
from paddleops.converter.base.names import Namespace
from paddleops.converter.editing.variables import inferred_types, latest_variables
from paddleops.converter.ops import traits_of
from paddleops.converter.program import ir
from paddleops.converter.program.ir import Feed, Op, Program, Var

Fetches = list[tuple[str, Var]]


def cut(program: Program, inputs: Sequence[str], outputs: Sequence[str], drop_nms: bool) -> Program:
    if not (inputs or outputs or drop_nms):
        return program
    require(not (outputs and drop_nms), "give either --outputs or --drop-nms, not both")
    fetches = _look_up(outputs, program, dict(program.fetches)) or list(program.fetches)
    if drop_nms:
        fetches = _before_nms(program)
    entries = _look_up(inputs, program, {feed.name: feed.var for feed in program.feeds})
    ops, needed = _select_ops(program.ops, [var for _, var in fetches], [var for _, var in entries])
    feeds = [feed for feed in program.feeds if feed.var in needed]
    if entries:
        _require_fed(entries, feeds, needed)
        feeds = _as_feeds(entries, program)
    fed = {feed.var for feed in feeds}
    weights = {n: w for n, w in program.weights.items() if Var(n) in needed and Var(n) not in fed}
    fetches = _rename_clashes(feeds, fetches)
    return replace(
        program, feeds=tuple(feeds), weights=weights, ops=tuple(ops), fetches=tuple(fetches)
    )


def _look_up(names: Sequence[str], program: Program, preferred: dict[str, Var]) -> Fetches:
    variables = latest_variables(program) | preferred
    inner = {var.name for op in ir.walk(program.ops) for var in op.writes}
    for name in (name for name in names if name not in variables):
        require(name not in inner, f"{name!r} is inside a loop or a branch, where no cut can be")
        raise Error(
            f"the program has no variable {name!r}.{suggestion(name, variables)} "
            "`paddleops inspect --vars` lists them."
        )
    return [(name, variables[name]) for name in names]


def _select_ops(
    ops: Sequence[Op], outputs: Collection[Var], given: Collection[Var] = ()
) -> tuple[list[Op], set[Var]]:
    """The ops that lead from the given variables to the outputs, and all that they read."""
    needed, kept = ir.ancestors(outputs, ir.dependencies(ops), given), []
    for op in ops:
        if any(var in needed and var not in given for var in op.writes):
            # An op that is needed for one result must not overwrite another that is now fed.
            results = ir.map_vars(
                op.results, lambda v: replace(v, is_internal=True) if v in given else v
            )
            kept.append(replace(op, results=results))
    return kept, needed


def _require_fed(entries: Fetches, feeds: Sequence[Feed], needed: set[Var]) -> None:
    given = {var for _, var in entries}
    unfed = ", ".join(repr(feed.name) for feed in feeds if feed.var not in given)
    require(not unfed, f"the cut leaves {unfed} unfed, which the outputs need. Add it to --inputs.")
    for name, var in entries:
        require(var in needed, f"no output of the cut needs the input {name!r}")


def _as_feeds(entries: Fetches, program: Program) -> list[Feed]:
    types = inferred_types(program, [var for _, var in entries])
    feeds = []
    for name, var in entries:
        feed = types.get(var) or _declared_type(program, var)
        named = Feed.declared(name, feed.dtype, feed.shape, feed.lod_level)
        feeds.append(replace(named, stands_for=var))
    return feeds


def _declared_type(program: Program, var: Var) -> Feed:
    feed = program.declared_type(var.name)
    if feed is None:
        raise Error(f"the type of {var.name!r} can be neither inferred nor read from the file")
    declared = ir.describe_tensor(feed.dtype, feed.shape, feed.lod_level)
    note(f"the type of {var.name!r} cannot be inferred, so it is taken as declared: {declared}")
    return feed


def _before_nms(program: Program) -> Fetches:
    """The boxes and scores, and after them any outputs that the NMS has no part in."""
    found = [op for op in program.ops if traits_of(op).multiclass_nms]
    require(
        len(found) == 1,
        f"--drop-nms needs one multi-class NMS outside any loop or branch, and the program has "
        f"{len(found)}. Cut it with --outputs; `paddleops inspect --vars` lists the names.",
    )
    (nms,) = found
    boxes, scores = ir.vars_in(nms.args[:2] or [nms.kwargs.get("bboxes"), nms.kwargs.get("scores")])
    needs = ir.dependencies(program.ops)
    others = [f for f in program.fetches if ir.ancestors([f[1]], needs).isdisjoint(nms.writes)]
    return [
        ("boxes", boxes),
        ("scores", scores),
        *(f for f in others if f[1] not in (boxes, scores)),
    ]


def _rename_clashes(feeds: Sequence[Feed], fetches: Fetches) -> Fetches:
    names = Namespace(feed.name for feed in feeds)
    return [(names.fresh(name), var) for name, var in fetches]
