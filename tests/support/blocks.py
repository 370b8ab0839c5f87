"""Programs of several ops, with blocks, which program.json cannot hold.

    old("scale", "x -> y", scale=2)                  # a 1.x/2.x op; the slots are X and Out
    old("less_than", "X=i Y=n -> go")                # or are named
    new("array_write", "list x i -> list")           # a Paddle 3 op

Feeds are as in `harness`. Their first axis is free in the dynamic run, but for one-element ones.
"""

import numpy as np

from paddleops.converter import fluid
from paddleops.converter.formats.saved import SavedBlock, SavedOp, SavedProgram
from paddleops.converter.normalize import normalize
from paddleops.converter.program.ir import Block, Feed, Op, Origin, Program, Var
from support.harness import Case, Tensor, array, flat_feeds


def _slots(text, default):
    pairs = (item.rpartition("=") for item in text.split())
    return {slot or default: names.split(",") for slot, _, names in pairs}


def old(op_type, wiring, **attrs):
    inputs, outputs = wiring.split("->")
    return SavedOp(op_type, _slots(inputs, "X"), _slots(outputs, "Out"), attrs, "an op")


def block(*ops, local="", arrays=""):
    return SavedBlock(ops, frozenset(f"{local} {arrays}".split()), frozenset(arrays.split()))


def number(name, value, dtype="int64"):
    return old("fill_constant", f"-> {name}", shape=[1], value=value, dtype=dtype)


def when(condition, *ops):
    wiring = f"Cond={condition} ->"
    return old("conditional_block", wiring, is_scalar_condition=True, sub_block=block(*ops))


def counted(limit, *ops, counter="i", **declared):
    """The ops, run for each value of the counter from 0 up to the limit."""
    test = old("less_than", f"X={counter} Y={limit} -> {counter}_go")
    body = block(*ops, old("increment", f"{counter} -> {counter}"), test, **declared)
    return [number(counter, 0), test, old("while", f"Condition={counter}_go ->", sub_block=body)]


def _variables(names):
    return tuple(map(Var, names.split()))


def new(op_type, wiring, *blocks, **attrs):
    inputs, outputs = map(_variables, wiring.split("->"))
    if op_type == "pylayer":
        inputs = ()
    elif blocks:
        cond, *state = inputs
        inputs, attrs = (), {"cond": cond} | ({"state": state} if op_type == "while" else {})
    results = tuple((var,) for var in outputs)
    return Op(op_type, inputs, attrs, results, Origin("an op", op_type), blocks)


def region(params, *ops, yields):
    return Block(_variables(params), ops, _variables(yields))


def program(name, ops, fetch, *, want=None, refused=None, arrays="", **given):
    tensors = {key: x if isinstance(x, Tensor) else Tensor(array(x)) for key, x in given.items()}

    def declared(key, is_dynamic):
        x = tensors[key]
        shape = [-1, *x.data.shape[1:]] if is_dynamic and np.size(x.data) != 1 else x.data.shape
        return Feed.declared(key, x.data.dtype, shape, len(x.lod))

    def build(is_dynamic):
        feeds = tuple(declared(key, is_dynamic) for key in tensors)
        if isinstance(ops[0], Op):
            fetches = tuple((var.name, var) for var in _variables(fetch))
            return normalize(Program(name, "PIR", (3, 3), feeds, {}, tuple(ops), fetches))
        main = block(*ops, arrays=arrays)
        saved = SavedProgram(name, "ProgramDesc", (1, 8), feeds, {}, main, fetch.split(), ())
        return normalize(fluid.translate(saved))

    return Case(name, build, flat_feeds(tensors), want, refused, (ops, fetch))
