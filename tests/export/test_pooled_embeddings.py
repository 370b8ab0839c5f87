"""Embeddings of feeds that are pooled at once are lowered together, and mean the same."""

import numpy as np
import pytest

import paddleops
from paddleops.converter.export.build import build
from paddleops.converter.export.targets import target_for
from paddleops.converter.loading import load
from support.harness import assert_close, check, floats, run, session, whole
from support.programs import step, var

IDS = 7
FEW, MANY = 2, 10
BATCHES = {
    "no sequence": lambda slot: [],
    "one sequence": lambda slot: [1 + slot],
    "one, at times empty": lambda slot: [slot % 2],
    "even": lambda slot: [2, 2, 2],
    "uneven": lambda slot: [slot % 3, 0, 4, 1],
    "counts differ": lambda slot: [2] * (slot % 3),
    "skewed": lambda slot: [1] * 600 + [0, 600] if slot == 0 else [1],
}


def ranker(slots, *, tables=1, lookup="lookup_table", row=(1,), padding_idx=-1, **pool):
    variables = [var(f"x{i}", [-1, *row], "int64", lod_level=1) for i in range(slots)]
    for i in range(tables):
        table = floats(IDS, 3, seed=i).round().tolist()
        variables.append(var(f"table{i}", [IDS, 3], persistable=True, value=table))
    ops, pool = [], {"pooltype": "SUM", **pool}
    for i in range(slots):
        operands = {"Ids": f"x{i}", "W": f"table{i % tables}"}
        ops.append(step(lookup, operands, {"Out": f"rows{i}"}, padding_idx=padding_idx))
        ops.append(step("sequence_pool", {"X": f"rows{i}"}, {"Out": f"y{i}"}, **pool))
    return {"vars": variables, "ops": ops, "fetch": [f"y{i}" for i in range(slots)]}


def feeds_of(slots, batch, row=(1,)):
    random, feeds = np.random.default_rng(0), {}
    for i in range(slots):
        offsets = feeds[f"x{i}.lod0"] = np.cumsum([0, *BATCHES[batch](i)])
        feeds[f"x{i}"] = random.integers(IDS, size=(offsets[-1], *row))
    return feeds


def is_joined(model):
    return not any("rows0" in node.output for node in model.graph.node)


@pytest.mark.parametrize("slots", [FEW, MANY])
@pytest.mark.parametrize(
    "form",
    [
        {},
        {"padding_idx": 2},
        {"tables": 2, "pad_value": 1.5},
        {"lookup": "lookup_table_v2"},
        {"lookup": "lookup_table_v2", "row": (), "pooltype": "AVERAGE"},
        {"pooltype": "MAX", "pad_value": -1.0},
        {"pooltype": "LAST"},
    ],
    ids=str,
)
def test_results_are_the_references(slots, form):
    program = ranker(slots, **form)
    model = paddleops.convert(program)
    assert is_joined(model)
    runners = [session(model, mode) for mode in ("plain", "custom")]
    for batch in BATCHES:
        feeds = feeds_of(slots, batch, form.get("row", (1,)))
        for runner in runners:
            results = run(runner, feeds)
            for name, want in paddleops.run_reference(program, feeds).items():
                assert_close(results[name], want, f"{name}, {batch}")


@pytest.mark.parametrize("slots", [FEW, MANY])
def test_bad_offsets_are_named(slots):
    runner = session(paddleops.convert(ranker(slots)))
    bad = [[], [0], [2], [0, 1], [0, 3], [1, 2], [-1, 2], [0, 3, 2], [0, -1, 2], [0, 2, 2, 0, 2]]
    bad.append([0, 3 << 61, -3 << 61, 2])  # each difference wraps round to a positive number
    for name in ("x0", f"x{slots - 1}"):
        feeds = feeds_of(slots, "one sequence") | {name: np.zeros((2, 1), "int64")}
        for offsets in bad:
            with pytest.raises(Exception, match=rf"{name}\.lod0: offsets must start at 0"):
                run(runner, feeds | {f"{name}.lod0": np.array(offsets, "int64")})


@pytest.mark.parametrize("slots", [FEW, MANY])
@pytest.mark.parametrize("batch", ["one sequence", "uneven"])
def test_bad_ids_are_an_error(slots, batch):
    runner = session(paddleops.convert(ranker(slots)))
    for bad in (-1, IDS, 1 << 31, (1 << 32) + 1, -(1 << 32) + 1, 1 << 62):
        feeds = feeds_of(slots, batch)
        feeds["x1"][-1] = bad
        with pytest.raises(Exception, match="lookup_table: an id is negative or beyond the table"):
            run(runner, feeds)


def test_many_slots_share_one_node_and_take_few_of_their_own():
    fewer, more = (paddleops.convert(ranker(slots)).graph.node for slots in (MANY, 2 * MANY))
    assert sum(node.domain == "paddleops" for node in more) == 1
    assert len(more) - len(fewer) <= 2 * MANY


@pytest.mark.parametrize("slots", [FEW, MANY])
def test_the_oldest_opset(slots):
    program = ranker(slots)
    runner = session(paddleops.convert(program, opset=11))
    for batch in ("one sequence", "uneven"):
        feeds = feeds_of(slots, batch)
        assert_close(run(runner, feeds)["y1"], paddleops.run_reference(program, feeds)["y1"])


@pytest.mark.parametrize("also", ["rows1", "table0"])
def test_a_table_that_is_read_otherwise_is_left_alone(also):
    program = ranker(FEW)
    program["ops"].append(step("relu", {"X": also}, {"Out": "other"}))
    program["fetch"].append("other")
    assert not is_joined(paddleops.convert(program))
    check(whole(also, program, feeds_of(FEW, "uneven")))


def test_a_padding_id_beyond_the_table_is_left_alone():
    program, feeds = ranker(FEW, padding_idx=IDS), feeds_of(FEW, "uneven")
    feeds["x0"][0] = IDS
    check(whole("beyond", program, feeds))


def test_nothing_is_joined_without_optimisation():
    assert not is_joined(build(load(ranker(FEW)), target_for(optimize=False)).proto)


@pytest.mark.parametrize("slots", [FEW, MANY])
@pytest.mark.parametrize("lengths", [[], [0], [3], [1, 0, 2]], ids=str)
def test_a_fixed_number_of_rows(slots, lengths):
    program, feeds = ranker(slots), feeds_of(slots, "one sequence")
    program["vars"][0]["shape"][0] = sum(lengths)
    feeds |= {"x0": np.ones((sum(lengths), 1), "int64"), "x0.lod0": np.cumsum([0, *lengths])}
    check(whole("fixed", program, feeds))
