"""`emit` writes any operator that the target has."""

from dataclasses import replace
from math import erf

import numpy as np
import onnx
import pytest

import paddleops
from paddleops.converter.export.targets import ONNX_RUNTIME, target_for
from paddleops.converter.graph.emit import Operators, op
from paddleops.converter.graph.serialization import serialize
from paddleops.converter.passes.pipeline import run_passes
from support.harness import assert_close, floats, run, session
from support.rewriting import trace

X = floats(2, 4)


def result(function, target):
    traced, feeds = trace(function, X, target=target)
    model = serialize(run_passes(traced)).whole()
    onnx.checker.check_model(model, full_check=True)
    return run(session(model), feeds)["out0"]


def test_an_operator_newer_than_the_lowerings_opset():
    def normalize(x):
        y = op.RMSNormalization(x, np.ones(4, np.float32), epsilon=0)
        assert y.shape == x.shape
        return y

    want = X / np.sqrt((X * X).mean(1, keepdims=True))
    assert_close(result(normalize, target_for(opset=23)), want)
    with pytest.raises(paddleops.Error, match="RMSNormalization that opset 18 lacks"):
        result(normalize, ONNX_RUNTIME)


def test_a_newer_form_of_an_older_operator():
    def spectrum(x):
        return Operators(opset=20).DFT(op.Unsqueeze(x, [2]), None, 1)

    got = result(spectrum, target_for(opset=21))
    assert_close(got[..., 0], np.fft.fft(X).real.astype(np.float32))
    with pytest.raises(paddleops.Error, match="DFT that opset 19 lacks"):
        result(spectrum, target_for(opset=19))


def test_an_operator_of_another_domain():
    def gelu(x):
        return Operators("com.microsoft").Gelu(x, shape=x.shape)

    want = X * (1 + np.vectorize(erf)(X / 2**0.5)) / 2
    target = replace(ONNX_RUNTIME, domains={"com.microsoft": 1})
    assert_close(result(gelu, target), want.astype(np.float32))
    with pytest.raises(paddleops.Error, match=r"no operators of the domain com\.microsoft"):
        result(gelu, ONNX_RUNTIME)
