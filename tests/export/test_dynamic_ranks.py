"""A squeeze of a dynamic axis gives a rank that depends on the input's size."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

import pytest

import paddleops
from paddleops.converter.export.build import build
from paddleops.converter.ops import Lowering, traits_of
from paddleops.converter.program.ir import Feed, Op, Origin
from paddleops.converter.reference import evaluate
from support.harness import assert_close, floats, run, session, table_cases
from support.programs import step, var


def after_squeeze(*ops):
    weights = [var("b", [3], value=[1, 2, 3]), var("w", [3, 2], value=floats(3, 2).tolist())]
    squeeze = step("squeeze2", {"X": "x"}, {"Out": "s"}, axes=[0])
    return {"vars": [var("x", [-1, 3]), *weights], "ops": [squeeze, *ops], "fetch": ["y"]}


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize(
    "ops",
    [
        [step("elementwise_add", {"X": "s", "Y": "b"}, {"Out": "y"})],
        [step("matmul_v2", {"X": "s", "Y": "w"}, {"Out": "y"})],
        [step("reduce_mean", {"X": "s"}, {"Out": "y"}, dim=[0])],
        [step("reduce_max", {"X": "s"}, {"Out": "y"}, dim=[-1], keep_dim=True)],
        [step("unsqueeze2", {"X": "s"}, {"Out": "y"}, axes=[0, -1])],
        [
            step("reshape2", {"X": "s"}, {"Out": "r"}, shape=[-1, 3]),
            step("transpose2", {"X": "r"}, {"Out": "y"}, axis=[1, 0]),
        ],
    ],
    ids=lambda ops: ops[0]["type"],
)
def test_readers_that_take_either_rank(ops, portable):
    program = after_squeeze(*ops)
    runner = session(paddleops.convert(program, portable=portable))
    for batch in (1, 2):
        feeds = {"x": floats(batch, 3)}
        assert_close(run(runner, feeds)["y"], paddleops.run_reference(program, feeds)["y"])


def test_elsewhere_the_error_names_the_op():
    model = paddleops.convert(after_squeeze(step("transpose2", {"X": "s"}, {"Out": "y"}, axis=[0])))
    assert paddleops.Session(model).run({"x": floats(1, 3)})["y"].shape == (3,)
    with pytest.raises(paddleops.Error, match="squeeze2: an axis is not of size 1"):
        paddleops.Session(model).run({"x": floats(2, 3)})


def behind_a_squeeze(program):
    """The program, with a dynamic axis of size 1 in front of its first feed."""
    feed, *others = program.feeds
    wider = Feed.declared("wider", feed.dtype, [-1, *feed.shape])
    squeeze = Op("squeeze", (wider.var, [0]), {}, ((feed.var,),), Origin("op 0", "squeeze"))
    return replace(program, feeds=(wider, *others), ops=(squeeze, *program.ops))


@cache
def cases_by_op():
    found = defaultdict(list)
    for name, case in table_cases().items():
        if not case.refused and not case.first_runtime:
            program = case.program(False)
            if program.feeds:
                dense = tuple(replace(feed, lod_level=0) for feed in program.feeds)
                feeds = {feed.name: case.feeds[feed.name] for feed in dense}
                found[program.ops[0].type].append((name, replace(program, feeds=dense), feeds))
    return found


@pytest.mark.parametrize(
    "op_type", [t for t in Lowering.registry.definitions if traits_of(t).takes_any_rank]
)
def test_an_op_that_takes_any_rank_needs_no_rank(op_type):
    assert cases_by_op()[op_type]
    for name, program, feeds in cases_by_op()[op_type]:
        wider = feeds | {"wider": feeds[program.feeds[0].name][None]}
        results = run(session(build(behind_a_squeeze(program)).whole()), wider)
        for output, want in evaluate(program, feeds).items():
            assert_close(results[output], want, name)
