"""Random chains of ops: ONNX Runtime, with its optimisations on, against the reference."""

import pytest

from tools.differential import generate
from tools.differential.chain import Chain
from tools.differential.comparison import check


@pytest.mark.parametrize("seed", range(70))
def test_dense_chain(seed):
    check(generate(seed))


@pytest.mark.parametrize("seed", range(20))
def test_ragged_chain(seed):
    check(generate(seed, with_lod=True), portable=bool(seed % 2))


@pytest.mark.parametrize("dtype", ["float64", "int64"])
def test_a_cast_is_not_fused_into_a_written_out_norm(dtype):
    chain = Chain(seed=0)
    x = chain.add("cast", X=chain.feed([(2, 3), (4, 4)], dtype), out_dtype="float32")
    terms = {slot: chain.weight([4], "float32") for slot in ("Scale", "Bias")}
    chain.add("layer_norm", X=x, outputs=["Y"], **terms)
    check(chain, opset=11)
