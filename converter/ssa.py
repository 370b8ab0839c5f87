"""Give each write of a variable a version of its own: Paddle reuses names in place."""

from collections import Counter
from dataclasses import replace

from paddleops.converter.errors import Error, located, require, suggestion
from paddleops.converter.names import Namespace
from paddleops.converter.program import Block, Op, Program, Var, lod_name, map_vars


def to_ssa(program: Program) -> Program:
    names = [*(feed.name for feed in program.feeds), *program.weights]
    scope = _Scope({name: Var(name) for name in names}, Counter())
    ops = tuple(scope.rename(op) for op in program.ops)
    with located(f"{program.source}: fetch"):
        require(program.fetches, "the program has no outputs")
        fetches = [(name, scope.read(var)) for name, var in program.fetches]
    return replace(program, ops=ops, fetches=_with_distinct_names(fetches, program))


class _Scope:
    def __init__(self, current: dict[str, Var], versions: Counter[str]) -> None:
        self.current = current
        self.versions = versions

    def read(self, var: Var) -> Var:
        if var.name not in self.current:
            raise Error(
                f"the variable {var.name!r} is not a feed, a weight or the result of an "
                f"earlier op.{suggestion(var.name, self.current)}"
            )
        return self.current[var.name]

    def write(self, var: Var) -> Var:
        self.versions[var.name] += 1
        self.current[var.name] = Var(var.name, self.versions[var.name])
        return self.current[var.name]

    def rename(self, op: Op) -> Op:
        with located(op.origin):
            args = map_vars(op.args, self.read)
            kwargs = {name: map_vars(value, self.read) for name, value in op.kwargs.items()}
        blocks = tuple(self._rename_block(block) for block in op.blocks)
        results = map_vars(op.results, self.write)
        return replace(op, args=args, kwargs=kwargs, results=results, blocks=blocks)

    def _rename_block(self, block: Block) -> Block:
        inner = _Scope(dict(self.current), self.versions)
        params = map_vars(block.params, inner.write)
        ops = tuple(inner.rename(op) for op in block.ops)
        return Block(params, ops, map_vars(block.results, inner.read))


def _with_distinct_names(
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
