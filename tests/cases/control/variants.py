"""Variables that start as a Python number, and take another dtype or rank on some paths."""

import numpy as np

from support.blocks import counted, new, number, old, program, region, when
from support.harness import ByConverter

X = [[1.0, 2.0], [3.0, 4.0]]
START = old("fill_constant", "-> s", shape=[], value=1.0, dtype="float64")
ADD = [old("cast", "s -> t", out_dtype="float32"), old("elementwise_add", "X=t Y=x -> s")]
NEEDS_RANK = old("transpose2", "s -> out", axis=[1, 0])
LATER = [old("less_than", "X=zero Y=i -> later"), when("later", *ADD)]

CASES = [
    program("output", [START, *counted("n", *ADD)], "s", n=[2], x=X, want=[[3, 5], [7, 9]]),
    program(
        "a later op needs the rank",
        [START, *counted("n", *ADD), NEEDS_RANK],
        "out",
        n=[2],
        x=X,
        want=[[3, 7], [5, 9]],
    ),
    program(
        "no step, and a later op broadcasts it",
        [START, *counted("n", *ADD), *ADD, NEEDS_RANK],
        "out",
        n=[0],
        x=X,
        want=[[2, 4], [3, 5]],
    ),
    program(
        "no step, and the number is the output",
        [number("s", 7.0, "float32"), *counted("n", *ADD), old("cumsum", "s -> out", axis=-1)],
        "out",
        n=[0],
        x=X,
        want=[7],
    ),
    program(
        "nested loops",
        [START, *counted("n", *counted("i", *ADD, counter="j")), NEEDS_RANK],
        "out",
        n=[3],
        x=X,
        want=[[4, 10], [7, 13]],
    ),
    *(
        program(
            "a branch in a loop",
            [START, number("zero", 0), *counted("n", *LATER), *ADD, NEEDS_RANK],
            "out",
            n=[steps],
            x=X,
            want=1 + max(steps, 1) * np.float32(X).T,
        )
        for steps in (0, 1, 3)
    ),
    *(
        program(
            "a branch",
            [START, when("flag", *ADD), *ADD, NEEDS_RANK],
            "out",
            flag=[flag],
            x=X,
            want=1 + (1 + flag) * np.float32(X).T,
        )
        for flag in (False, True)
    ),
    program(
        "the rank never settles",
        [START, *counted("n", old("unsqueeze2", "s -> s", axes=[0]))],
        "s",
        n=[2],
        refused=ByConverter("keeps changing its rank"),
    ),
    program(
        "a pylayer that works in place",
        [
            new("assign", "x -> y"),
            new("pylayer", "x -> z", region("", new("add", "y x -> y"), yields="x")),
        ],
        "y z",
        x=[1.0, 2.0],
        want=([2, 4], [1, 2]),
    ),
]
