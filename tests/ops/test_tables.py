"""Every table in `cases/`: ONNX Runtime against the reference, and hand-worked values."""

import pytest

import paddleops
from paddleops.converter.fluid import spelling_table
from paddleops.converter.ops import Lowering
from paddleops.converter.program.ir import walk
from paddleops.converter.reference import Evaluation, evaluate
from support.harness import array, canonical, check, table_cases, tables

CASES = table_cases()


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    check(CASES[name])


def test_every_lowering_has_a_reference():
    assert sorted(Lowering.registry.definitions) == sorted(Evaluation.registry.definitions)


def test_every_op_and_spelling_has_a_case():
    ops = [
        op for case in CASES.values() if not case.refused for op in walk(case.program(False).ops)
    ]
    assert set(Lowering.registry.definitions) - {op.type for op in ops} == set()
    # Each other spelling has a recording: see test_recorded_coverage.py.
    unrecorded = {name for table in tables().values() for name in table.get("UNRECORDED", ())}
    assert (spelling_table().keys() & unrecorded) - {op.origin.type for op in ops} == set()


def test_the_reference_refuses_complex_numbers_unless_it_takes_them():
    largest = canonical("maximum", *[array([1j], "complex64")] * 2)
    with pytest.raises(paddleops.Error, match="not supported for complex numbers"):
        evaluate(largest.program(False), largest.feeds)
