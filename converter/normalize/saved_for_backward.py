"""Free gradient ops from the results that a forward op keeps only for them.

Those results are never computed. A gradient op reads the forward op's own operand in their place,
or nothing where it can work the result out again.
"""

from dataclasses import replace

from paddleops.converter.program.gradients import forward_type
from paddleops.converter.program.ir import Op, Program, Var, map_ops, map_vars, vars_in, walk

# An XShape has no data, and stands for the shape of X.
_KEEP_XSHAPE = {"reshape", "squeeze", "unsqueeze", "flatten", "flatten2"}
# For each result after the first, the position of the operand that it repeats, if any.
_LATER_RESULTS: dict[str, list[int | None]] = {
    "batch_norm": [1, 2, None, None, None],
    "dropout": [None],
    "layer_norm": [None, None],
}


def bypass_saved_results(program: Program) -> Program:
    """The program must be in SSA form."""
    shapes_of: dict[Var, Var] = {}
    substitutes: dict[Var, Var | None] = {}
    for op in walk(program.ops):
        if op.type in _KEEP_XSHAPE and "x" in op.kwargs:
            shapes_of |= dict.fromkeys(vars_in(op.results[1:]), op.kwargs["x"])
        elif op.args:
            operands: dict[int | None, Var] = dict(enumerate(op.args))
            sources = _LATER_RESULTS.get(op.type, [])
            for result, source in zip(op.results[1:], sources, strict=False):
                substitutes |= dict.fromkeys(result, operands.get(source))

    def bypass(op: Op) -> Op:
        if forward_type(op.type) == op.type:
            return op
        kwargs = dict(op.kwargs)
        for var in vars_in(op.kwargs.get("xshape")):
            if var in shapes_of:
                kwargs.pop("xshape", None)
                kwargs["x"] = shapes_of[var]
        args = map_vars(op.args, lambda var: substitutes.get(var, var))
        return replace(op, args=args, kwargs=kwargs)

    return replace(program, ops=map_ops(program.ops, bypass))
