"""Random chains of ops: ONNX Runtime, with its optimisations on, against the reference."""

import pytest

from differential import generate
from differential.comparison import check


@pytest.mark.parametrize("seed", range(70))
def test_dense_chain(seed):
    check(generate(seed))


@pytest.mark.parametrize("seed", range(20))
def test_ragged_chain(seed):
    check(generate(seed, with_lod=True), portable=bool(seed % 2))
