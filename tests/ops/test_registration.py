"""The lowering and the reference declare the same op, and its traits fit its signature."""

import inspect
from types import NoneType
from typing import get_args

import pytest

import paddleops
from paddleops.converter.ops import Lowering, traits_of
from paddleops.converter.ops.traits import Traits
from paddleops.converter.program.binding import Hint, parameters_of
from paddleops.converter.program.interpreter import Registry
from paddleops.converter.reference import Evaluation
from support.harness import floats
from support.programs import step, var

LOWERINGS, REFERENCES = Lowering.registry.definitions, Evaluation.registry.definitions


def signature(definition):
    """Each parameter's name, kind and default. One that takes None may be left out."""
    parameters = [
        (p.name, p.kind, p.default, p.default is p.empty and NoneType in get_args(p.annotation))
        for p in parameters_of(definition.function).values()
    ]
    return parameters, definition.keeps_lod


@pytest.mark.parametrize("op_type", LOWERINGS)
def test_the_signatures_agree(op_type):
    assert signature(LOWERINGS[op_type]) == signature(REFERENCES[op_type])


def test_traits_fit_the_signature():
    for op_type, definition in LOWERINGS.items():
        traits = traits_of(op_type)
        parameters = inspect.signature(definition.function).parameters
        assert {definition.keeps_lod, *traits.roles} <= {None, *parameters}, op_type
        has_exact_form = "exact" in parameters and parameters["exact"].annotation is Hint
        assert has_exact_form == bool(traits.exact_for), op_type
        if traits.on_complex:
            assert Evaluation.registry.traits_of(op_type).takes_complex, op_type


@pytest.mark.parametrize(
    "misspelt",
    [{"randm": True}, {"near_zero": "flatt"}, {"exact_for": "digit"}, {"roles": {"x": "id"}}],
)
def test_a_misspelt_trait_fails(misspelt):
    with pytest.raises((TypeError, AssertionError)):
        Registry("unused", Traits).register("new_op", **misspelt)(abs)


@pytest.mark.parametrize(
    ("op", "problem"),
    [
        (step("sigmoid", {"X": "x"}, {"Out": "y"}, exact=True), "'exact' = True is not supported"),
        (step("pool2d", {"X": "x"}, {"Out": "y"}, ksize=[2, 2]), "'pooling_type' is missing"),
    ],
    ids=["a hint as an attribute", "no pooling_type"],
)
def test_both_sides_refuse_alike(op, problem):
    program = {"vars": [var("x", [1, 1, 2, 2])], "ops": [op]}
    with pytest.raises(paddleops.Error, match=problem):
        paddleops.convert(program)
    with pytest.raises(paddleops.Error, match=problem):
        paddleops.run_reference(program, {"x": floats(1, 1, 2, 2)})
