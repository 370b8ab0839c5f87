"""Random ops have the right distributions, in ONNX Runtime and in the reference."""

import numpy as np
import pytest

import paddleops
from paddleops.converter.loading import load
from paddleops.converter.reference import evaluate
from support.harness import run, session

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
