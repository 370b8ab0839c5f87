import numpy as np

from support.blocks import block, counted, new, number, old, program, region, when
from support.harness import ByConverter, ragged

X = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]
DOUBLE = old("scale", "x -> x", scale=2.0)
UNBOUND = old("assign_value", "-> y", shape=[1], dtype=5, fp32_values=[1.7711300426541744e27])
COND = [
    when("flag", old("scale", "x -> yes", scale=2.0)),
    old("logical_not", "flag -> other"),
    when("other", old("assign", "y -> no")),
    old("cast", "flag -> mask", out_dtype="int32"),
    old("select_input", "Mask=mask X=no,yes -> out"),
]
SHORT, LONG = ragged([1.0, 2.0], [0, 0, 2]), ragged([3.0, 4.0, 5.0], [0, 3])
ROUTE = [
    number("a", 7.0, "float32"),
    old("select_output", "X=x Mask=mask -> a,b,c"),
    old("select_input", "Mask=mask X=a,b,c -> out"),
]
ADD_LATER = [
    old("less_than", "X=zero Y=i -> later"),
    when("later", old("elementwise_add", "X=x Y=y -> y")),
]


def running_sum(**attrs):
    step = block(
        old("elementwise_add", "X=x Y=before -> after"),
        old("rnn_memory_helper", "after -> out", dtype=5),
    )
    wiring = "inputs=x initial_states=start -> outputs=out"
    return [
        old("recurrent", wiring, ex_states=["before"], states=["after"], sub_block=step, **attrs)
    ]


def pir_loop(state, params, *ops, yields, results):
    """`n` steps. The counter is the first variable."""
    body = region(
        f"i {params}",
        *ops,
        new("increment", "i -> next"),
        new("less_than", "next n -> again"),
        yields=f"again next {yields}",
    )
    return [
        new("full", "-> zero", shape=[], value=0, dtype="int64"),
        new("less_than", "zero n -> go"),
        new("while", f"go zero {state} -> count {results}", body),
    ]


CASES = [
    program("true", COND, "out", flag=[True], x=SHORT, y=LONG, want=ragged([2.0, 4.0], [0, 0, 2])),
    program("false", COND, "out", flag=[False], x=SHORT, y=LONG, want=LONG),
    program("ranks differ", COND, "out", flag=[False], x=X, y=[1.0, 2.0], want=[1, 2]),
    program(
        "dtypes differ",
        COND,
        "out",
        flag=[True],
        x=X,
        y=[1, 2],
        refused=ByConverter("'no'|'yes' in an op"),
    ),
    program(
        "lost LoD",
        COND,
        "out",
        flag=[True],
        x=SHORT,
        y=X,
        refused=ByConverter("LoD of 'yes'.* be followed"),
    ),
    program(
        "lost LoD that nothing needs",
        [*COND, old("elementwise_add", "X=y Y=out -> sum")],
        "sum",
        flag=[True],
        x=SHORT,
        y=[1.0, 1.0],
        want=[3, 5],
    ),
    program("one side", [when("flag", DOUBLE)], "x", flag=[False], x=X, want=X),
    program(
        "a result is read between the sides",
        [
            when("flag", DOUBLE),
            old("scale", "x -> y", bias=1.0),
            when("flag", old("assign", "y -> x")),
        ],
        "x",
        flag=[True],
        x=[1.0],
        want=[3],
    ),
    program(
        "the condition changes between the sides",
        [when("flag", DOUBLE, number("flag", 0, "bool")), when("flag", DOUBLE)],
        "x",
        flag=[True],
        x=[1.0],
        want=[2],
    ),
    program(
        "a local name hides an outer one",
        [
            old(
                "conditional_block_infer",
                "Cond=flag ->",
                is_scalar_condition=True,
                sub_block=block(old("scale", "y -> x"), old("scale", "x -> y", scale=3), local="x"),
            )
        ],
        "x y",
        flag=[True],
        x=[1.0],
        y=[2.0],
        want=([1], [6]),
    ),
    program(
        "a side that would fail",
        [number("zero", 0), when("flag", old("elementwise_div", "X=zero Y=zero -> x"))],
        "x",
        flag=[False],
        x=[5],
        want=[5],
    ),
    program("first", ROUTE, "out a", mask=np.int32([0]), x=[1.0], want=([1], [1])),
    program("last", ROUTE, "out a", mask=np.int32([2]), x=[1.0], want=([1], [7])),
    program("no steps", counted("n", DOUBLE), "x i", n=[0], x=X, want=(X, [0])),
    program("steps", counted("n", DOUBLE), "x", n=[3], x=SHORT, want=ragged([8, 16], [0, 0, 2])),
    program(
        "nested",
        counted("n", *counted("i", *counted("j", DOUBLE, counter="k"), counter="j")),
        "x",
        n=[4],
        x=[1.0],
        want=[16],
    ),
    program(
        "the LoD changes",
        counted("n", old("assign", "y -> x")),
        "x",
        n=[1],
        x=SHORT,
        y=LONG,
        want=LONG,
    ),
    program("first assigned inside", counted("n", old("assign", "i -> y")), "y", n=[3], want=[2]),
    program("unbound", [UNBOUND, *counted("n", old("assign", "i -> y"))], "y", n=[3], want=[2]),
    program(
        "a dead variable changes its dtype",
        counted("n", DOUBLE, old("assign", "i -> y")),
        "x",
        n=[1],
        x=[1.0],
        y=[1.0],
        want=[2],
    ),
    program(
        "a live variable changes its dtype",
        counted("n", old("assign", "i -> y")),
        "y",
        n=[1],
        y=[1.0, 2.0],
        refused=ByConverter("'y' in an op .while. is float32 on one path, and int64"),
    ),
    program(
        "a branch fits only the later steps",
        [number("zero", 0), *counted("n", *ADD_LATER, old("assign", "y -> x"))],
        "y",
        n=[2],
        x=[1.0, 1.0],
        y=[1.0, 2.0, 3.0],
        want=[2, 4, 6],
    ),
    program(
        "a branch fits no step",
        [number("zero", 0), *counted("n", *ADD_LATER)],
        "y",
        n=[2],
        x=[1.0, 1.0],
        y=[1.0, 2.0, 3.0],
        refused="elementwise_add",
    ),
    program("no block", [old("while", "Condition=go ->")], "go", go=[True], refused="sub_block"),
    program(
        "forwards", running_sum(), "out", x=X, start=[0.0, 1.0], want=[[1, 3], [4, 7], [9, 13]]
    ),
    program(
        "backwards",
        running_sum(reverse=True),
        "out",
        x=X,
        start=[0.0, 1.0],
        want=[[9, 13], [8, 11], [5, 7]],
    ),
    program(
        "one value twice, and an outer one",
        pir_loop("x x x", "a b c", new("add", "a b -> sum"), yields="sum sum y", results="p q r"),
        "p q r",
        n=2,
        x=[1.0, 2.0],
        y=X,
        want=([4, 8], [4, 8], X),
    ),
    program(
        "in place on an outer value",
        pir_loop("", "", new("add", "x x -> x"), yields="", results=""),
        "x",
        n=3,
        x=[1.0, 2.0],
        want=[8, 16],
    ),
    program(
        "complex",
        [
            new("as_complex", "x -> z"),
            *pir_loop("z", "a", new("multiply", "a a -> b"), yields="b", results="power"),
            new("as_real", "power -> out"),
        ],
        "out",
        n=2,
        x=[[1.0, 1.0]],
        want=[[-4, 0]],
    ),
    program(
        "yields",
        [new("if", "flag -> a b", region("", yields="x x"), region("", yields="y x"))],
        "a b",
        flag=False,
        x=[1.0, 2.0],
        y=[3.0, 4.0, 5.0],
        want=([3, 4, 5], [1, 2]),
    ),
    program(
        "damaged",
        [new("if", "flag -> a", region("", yields="flag"), region("", yields=""))],
        "a",
        flag=False,
        refused="blocks do not match",
    ),
    program(
        "assert", [old("assert", "Cond=ok Data=x ->"), DOUBLE], "x", x=[2.0], ok=[True], want=[4]
    ),
]
