"""Random ops have the right distributions, in ONNX Runtime and in the reference."""

import numpy as np
import pytest

import paddleops
from paddleops.converter.export.build import build
from paddleops.converter.loading import load
from paddleops.converter.reference import evaluate
from support.blocks import counted, number, old
from support.blocks import program as program_of
from support.harness import canonical, case, run, session

COUNT = 10_000
FEEDS = {"p": np.tile(np.float32([0.1, 0.9]), (COUNT, 1))}
SIZED, WEIGHTED = {"shape": [COUNT]}, {"X": "p"}


def in_runtime(program):
    return run(session(paddleops.convert(program)), FEEDS)


def in_reference(program):
    return evaluate(load(program), FEEDS)


@pytest.mark.parametrize("runner", [in_runtime, in_reference])
@pytest.mark.parametrize(
    ("op_type", "inputs", "attrs", "mean", "std", "bounds"),
    [
        ("uniform_random", {}, {**SIZED, "min": 2, "max": 5}, 3.5, 0.75**0.5, (2, 5)),
        ("gaussian_random", {}, {**SIZED, "mean": 1, "std": 2}, 1, 2, (-20, 20)),
        ("randint", {}, {**SIZED, "low": -2, "high": 1}, -1, (2 / 3) ** 0.5, (-2, 0)),
        ("bernoulli", WEIGHTED, {}, 0.5, 0.5, (0, 1)),
        ("multinomial", WEIGHTED, {}, 0.9, 0.3, (0, 1)),
        ("multinomial", WEIGHTED, {"replacement": True}, 0.9, 0.3, (0, 1)),
    ],
)
def test_two_equal_ops_are_two_draws(runner, op_type, inputs, attrs, mean, std, bounds):
    draw = {"type": op_type, "inputs": inputs, "attrs": attrs}
    program = {"vars": [{"name": "p", "dtype": "float32", "shape": [-1, 2]}], "ops": [draw, draw]}
    first, second = runner(program).values()
    assert len(first) == COUNT
    assert (first != second).any()
    assert bounds[0] <= first.min() <= first.max() <= bounds[1]
    assert [first.mean(), first.std()] == pytest.approx([mean, std], abs=std / 10)


@pytest.mark.parametrize("runner", [in_runtime, in_reference])
@pytest.mark.parametrize(
    ("mode", "mass", "rare_share"),
    [("truncated", 0.95, 0.05 / 0.95), ("non-truncated", 0.95, 0.1), ("non-truncated", 0.8, 0)],
)
def test_top_p_sampling_draws_from_the_nucleus(runner, mode, mass, rare_share):
    attrs = {"shape": [COUNT, 1], "value": mass, "dtype": "float32"}
    ops = [
        {"type": "fill_constant", "outputs": {"Out": "ps"}, "attrs": attrs},
        {
            "type": "top_p_sampling",
            "inputs": {"x": "p", "ps": "ps"},
            "outputs": {"ids": "ids"},
            "attrs": {"mode": mode},
        },
    ]
    ids = runner({"vars": [{"name": "p", "dtype": "float32", "shape": [-1, 2]}], "ops": ops})["ids"]
    assert (ids == 0).mean() == pytest.approx(rare_share, abs=0.02)


def filled(*row):
    return np.tile(np.float64(row), (COUNT, 1))


def draws_of(row):
    """One result from ONNX Runtime, and one from the reference."""
    program = row.program(True)
    results = run(session(build(program).whole()), row.feeds), evaluate(program, row.feeds)
    return [result for each in results for result in each.values()]


@pytest.mark.parametrize(
    "row",
    [
        case("uniform_random_inplace", X=filled(0), min=2.0, max=5.0),
        case("gaussian_inplace", x=filled(0), mean=1.0, std=2.0),
        case("truncated_gaussian_random", shape=[COUNT], mean=1.0, std=3.0),
        canonical("truncated_gaussian_random", shape=[COUNT], mean=1.0, a=0.5, b=4.0),
        canonical("exponential", filled(0), lam=4.0),
        case("gumbel_softmax", X=filled(0, 1, -1), temperature=2.0),
        case("gumbel_softmax", X=filled(0, 1, -1), hard=True),
        canonical("standard_gamma", filled(0.05, 0.9, 1, 7, 1e4)),
        case("dirichlet", Alpha=filled(0.3, 2, 5)),
        case("poisson", X=filled(0.1, 3, 40, 2000)),
        canonical("binomial", filled(1, 10, 10, 3000), filled(0.5, 0.2, 0.9, 0.4)),
        case("sampling_id", X=filled(0.2, 0.5, 0.3)),
        case("random_crop", X=filled(*range(12)).reshape(-1, 3, 4), shape=[2, 2]),
    ],
    ids=lambda row: row.name,
)
def test_the_distribution_is_that_of_numpy(row):
    """Kolmogorov and Smirnov's test of each column. Chance fails it once in ten million runs."""
    ours, numpys = (np.sort(x.reshape(COUNT, -1), axis=0) for x in draws_of(row))
    for pair in zip(ours.T, numpys.T, strict=True):
        first, second = (np.searchsorted(x, np.concatenate(pair), side="right") for x in pair)
        assert np.abs(first - second).max() / COUNT < 0.045


def test_randperm_is_a_permutation_in_no_order():
    for order in draws_of(case("randperm", n=COUNT)):
        np.testing.assert_array_equal(np.sort(order), np.arange(COUNT))
        assert abs(np.corrcoef(order, np.arange(COUNT))[0, 1]) < 0.06


@pytest.mark.parametrize(
    ("op_type", "wiring", "attrs", "std"),
    [
        ("uniform_random", "-> draw", {**SIZED, "min": 0.0}, 12**-0.5),
        ("gaussian_random", "-> draw", SIZED, 1),
        ("multinomial", "p -> draw", {"replacement": True}, 0.3),
    ],
)
def test_each_step_of_each_loop_is_a_new_draw(op_type, wiring, attrs, std):
    def summed(total):
        return [
            old("fill_constant", f"-> {total}", shape=[COUNT], value=0.0, dtype="float32"),
            *counted(
                "steps",
                old(op_type, wiring, **attrs),
                old("reshape2", "draw -> flat", shape=[COUNT]),
                old("cast", "flat -> term", out_dtype="float32"),
                old("elementwise_add", f"X={total} Y=term -> {total}"),
                counter=f"{total}_step",
                local="draw flat term",
            ),
        ]

    row = program_of("loops", [number("steps", 4), *summed("a"), *summed("b")], "a b", **FEEDS)
    first, second, *_ = draws_of(row)
    assert first.std() == pytest.approx(2 * std, rel=0.06)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.06


@pytest.mark.parametrize("seed", [0, 7])
@pytest.mark.parametrize(
    ("op_type", "attrs", "mean", "std"),
    [
        ("uniform_random", {"min": 1.0, "max": 2.0}, 1.5, 12**-0.5),
        ("gaussian_random", {"mean": 1.0, "std": 2.0}, 1, 2**0.5),
    ],
)
def test_the_parts_of_a_complex_sample_are_two_draws(op_type, attrs, mean, std, seed):
    draw = old(op_type, "-> z", shape=[COUNT], dtype="complex64", seed=seed, **attrs)
    for parts in draws_of(program_of("complex", [draw, old("as_real", "z -> parts")], "parts")):
        assert parts.mean(0) == pytest.approx([mean, mean], abs=std / 10)
        assert parts.std(0) == pytest.approx([std, std], rel=0.1)
        assert abs(np.corrcoef(parts.T)[0, 1]) < 0.06
