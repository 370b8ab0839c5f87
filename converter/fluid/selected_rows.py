"""Embeddings that are saved as SelectedRows: some rows of a large table, and their ids."""

from dataclasses import replace

from paddleops.converter.base.errors import require
from paddleops.converter.formats.weights import rows_name
from paddleops.converter.program.ir import Op, Program, Var, map_ops

_LOOKUPS = ("lookup_table", "embedding")


def look_up_selected_rows(program: Program) -> Program:
    """Give each look-up in such a table the ids of its rows. Nothing else can read one."""
    tables = {name for name in program.weights if rows_name(name) in program.weights}
    if not tables:
        return program

    def change(op: Op) -> Op:
        for name in (var.name for var in op.reads if var.name in tables):
            require(
                op.type in _LOOKUPS and op.kwargs.get("weight") == [Var(name)],
                f"{op.origin}: {name!r} is saved as SelectedRows, which only a look-up can read",
            )
            is_v1 = op.type == "lookup_table"
            require(
                not (is_v1 and op.kwargs.get("is_test")),
                f"{op.origin}: is_test is not supported on SelectedRows, "
                "where Paddle may give zeros for every id",
            )
            kwargs = {**op.kwargs, "rows": Var(rows_name(name)), "drops_last_axis": is_v1}
            return replace(op, type="lookup_selected_rows", kwargs=kwargs)
        return op

    for name, _ in program.fetches:
        require(name not in tables, f"{program.source}: the output {name!r} is SelectedRows")
    return replace(program, ops=map_ops(program.ops, change))
