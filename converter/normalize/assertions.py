"""Keep a program's assertions alive, although no output reads them."""

from dataclasses import replace

from paddleops.converter.program.ir import Op, Origin, Program, Var, map_ops, walk

_PASSED = Var("assert#passed", is_internal=True)


def keep_assertions(program: Program) -> Program:
    """Each assertion updates one variable, and the first output waits for it.

    The program is not yet in SSA form, which will carry that variable out of branches and loops.
    """
    origins = [op.origin for op in walk(program.ops) if op.type == "assert"]
    if not origins or not program.fetches:
        return program
    origin = Origin(origins[0].place, origins[0].type)
    (name, output), *others = program.fetches
    waiting = Var("after_assertions#output", is_internal=True)
    start = Op("assert", (), {}, ((_PASSED,),), origin)
    end = Op("after_assertions", (output, _PASSED), {}, ((waiting,),), origin)
    ops = (start, *map_ops(program.ops, _chain), end)
    return replace(program, ops=ops, fetches=((name, waiting), *others))


def _chain(op: Op) -> Op:
    if op.type != "assert":
        return op
    return replace(op, kwargs={**op.kwargs, "passed": _PASSED}, results=((_PASSED,),))
