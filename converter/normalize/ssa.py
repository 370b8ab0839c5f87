"""Give each write of a variable a version of its own: Paddle reuses names in place."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from paddleops.converter.base.errors import Error, located, require, suggestion
from paddleops.converter.base.names import Namespace
from paddleops.converter.normalize.dead_code import remove_dead_code
from paddleops.converter.normalize.merge_branches import merge_branches
from paddleops.converter.program.ir import Block, Op, Origin, Program, Var, lod_name, map_vars


def to_ssa(program: Program) -> Program:
    names = [*(feed.name for feed in program.feeds), *program.weights]
    scope = _Scope({var: var for var in map(Var, names)}, Counter())
    ops = merge_branches(scope.rename_all(program.ops))
    with located(f"{program.source}: fetch"):
        require(program.fetches, "the program has no outputs")
        fetches = [(name, scope.read(var)) for name, var in program.fetches]
    ops = remove_dead_code(ops, (var for _, var in fetches))
    return replace(program, ops=ops, fetches=_make_names_distinct(fetches, program))


class _Scope:
    def __init__(self, current: dict[Var, Var], versions: Counter[Var]) -> None:
        self.current = current  # each variable's latest version
        self.versions = versions

    def read(self, var: Var) -> Var:
        if var not in self.current:
            raise Error(
                f"the variable {var.name!r} is not a feed, a weight or the result of an "
                f"earlier op.{suggestion(var.name, [known.name for known in self.current])}"
            )
        return self.current[var]

    def write(self, var: Var) -> Var:
        self.versions[var] += 1
        self.current[var] = Var(var.name, self.versions[var], var.is_internal)
        return self.current[var]

    def rename_all(self, ops: Sequence[Op]) -> tuple[Op, ...]:
        renamed = []
        for op in ops:
            changed = _changed_by_blocks(op)
            if op.type in ("if", "while", "pylayer"):
                for var in changed:
                    if var not in self.current:
                        renamed.append(self._rename(Op("unassigned", (), {}, ((var,),), op.origin)))
                op = _carry(op, changed)
            elif op.type == "recurrent":
                for var in changed:
                    problem = f"its block writes the outer variable {var.name!r}"
                    require(var not in self.current, f"{op.origin}: {problem}")
            renamed.append(self._rename(op))
        return tuple(renamed)

    def _rename(self, op: Op) -> Op:
        with located(op.origin):
            args = map_vars(op.args, self.read)
            kwargs = {name: map_vars(value, self.read) for name, value in op.kwargs.items()}
            _require_matching_blocks(op)
        blocks = tuple(self._rename_block(block, op.origin) for block in op.blocks)
        results = map_vars(op.results, self.write)
        return replace(op, args=args, kwargs=kwargs, results=results, blocks=blocks)

    def _rename_block(self, block: Block, origin: Origin) -> Block:
        inner = _Scope(dict(self.current), self.versions)
        params = map_vars(block.params, inner.write)
        ops = inner.rename_all(block.ops)
        with located(origin):
            return Block(params, ops, map_vars(block.results, inner.read))


def _changed_by_blocks(op: Op) -> tuple[Var, ...]:
    """The variables that an op's blocks write and do not own. Files list them incompletely."""
    changed: dict[Var, None] = {}
    for block in op.blocks:
        own = block.local_names | {param.name for param in block.params}
        for inner in block.ops:
            written = (*inner.writes, *_changed_by_blocks(inner))
            changed |= {var: None for var in written if var.name not in own}
    return tuple(changed)


def _carry(op: Op, changed: tuple[Var, ...]) -> Op:
    """Add the variables to the op's results and, in a loop, to its state."""
    results = (*op.results, *((var,) for var in changed))
    blocks = tuple(replace(block, results=block.results + changed) for block in op.blocks)
    if op.type != "while":
        return replace(op, results=results, blocks=blocks)
    kwargs = {**op.kwargs, "state": [*op.kwargs["state"], *changed]}
    blocks = tuple(replace(block, params=block.params + changed) for block in blocks)
    return replace(op, kwargs=kwargs, results=results, blocks=blocks)


def _require_matching_blocks(op: Op) -> None:
    count = len(op.results)
    found = [(len(block.params), len(block.results)) for block in op.blocks]
    if op.type == "if":
        fits = found == [(0, count)] * 2
    elif op.type == "pylayer":
        fits = found == [(0, count)]
    elif op.type == "while":
        fits = found == [(count, count + 1)] and len(op.kwargs["state"]) == count
    else:
        return
    require(fits and len(op.writes) == count, "its blocks do not match its operands and results")


def _make_names_distinct(
    fetches: list[tuple[str, Var]], program: Program
) -> tuple[tuple[str, Var], ...]:
    """ONNX has one namespace, so an output that repeats a name gets a numbered one."""
    feeds = {feed.name: feed for feed in program.feeds}
    offsets = {lod_name(f.name, level) for f in program.feeds for level in range(f.lod_level)}
    for name in feeds.keys() & offsets:
        raise Error(f"{program.source}: the feed {name!r} has the name of another feed's offsets")
    names = Namespace([*feeds, *offsets, *(name for name, _ in fetches)])
    named: dict[str, Var] = {}
    for name, var in fetches:
        shadows_feed = name in feeds and (var != Var(name) or feeds[name].lod_level > 0)
        if name in named or name in offsets or shadows_feed:
            name = names.fresh(name)
        named[name] = var
    return tuple(named.items())
