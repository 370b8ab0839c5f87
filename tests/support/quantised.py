"""Small programs for the tests of integer kernels and of `--int8`."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import onnx
import onnxruntime

import paddleops
from support.harness import floats


@dataclass
class Net:
    """Each method adds Paddle ops, and gives the name of their result. The input is "x"."""

    shape: list
    lod_level: int = 0
    ops: list = field(default_factory=list)
    params: dict = field(default_factory=dict)

    def add(self, op_type, inputs, output="Out", **attrs):
        name = f"t{len(self.ops)}"
        self.ops.append(
            {"type": op_type, "inputs": inputs, "outputs": {output: name}, "attrs": attrs}
        )
        return name

    def weight(self, array):
        name = f"w{len(self.params)}"
        self.params[name] = np.asarray(array, np.float32)
        return name

    def random(self, *shape, low=-1.0, high=1.0):
        return floats(*shape, low=low, high=high, seed=len(self.params))

    def quantise(self, x, largest):
        operands = {"Scale": self.weight([largest])}
        levels = self.add("quantize_linear", {"X": x, **operands}, "Y", quant_axis=-1)
        return self.add("dequantize_linear", {"X": levels, **operands}, "Y", quant_axis=-1)

    def quantised_weight(self, array, axis=0):
        op_type = "fake_channel_wise_quantize_dequantize_abs_max"
        return self.add(op_type, {"X": self.weight(array)}, quant_axis=axis)

    def conv(self, x, weight, **attrs):
        return self.add("conv2d", {"Input": x, "Filter": weight}, "Output", **attrs)

    def linear(self, x, weight):
        return self.add("matmul_v2", {"X": x, "Y": weight})

    def bias(self, x, array, axis=1):
        return self.add("elementwise_add", {"X": x, "Y": self.weight(array)}, axis=axis)

    def batch_norm(self, x, gains):
        count = len(gains)
        terms = {"Scale": gains, "Bias": self.random(count), "Mean": self.random(count) / 4}
        terms = {slot: self.weight(a) for slot, a in (terms | {"Variance": [1] * count}).items()}
        return self.add("batch_norm", {"X": x, **terms}, "Y", is_test=True)

    @property
    def program(self):
        """Its output is the last result."""
        weights = [
            {"name": name, "dtype": "float32", "shape": list(array.shape), "persistable": True}
            for name, array in self.params.items()
        ]
        feed = {"name": "x", "dtype": "float32", "shape": self.shape, "lod_level": self.lod_level}
        return {"vars": [feed, *weights], "ops": self.ops, "fetch": [self.output]}

    @property
    def output(self):
        return f"t{len(self.ops) - 1}"

    def convert(self, output=None, **keywords):
        return paddleops.convert(self.program, output, params=self.params, **keywords)

    def validate(self, model, feeds=None):
        return paddleops.validate(self.program, model, feeds, params=self.params)

    def reference(self, feeds):
        return paddleops.run_reference(self.program, feeds, params=self.params)[self.output]


def optimised(model, folder):
    """A bare session, and how many of each kernel it runs."""
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(folder / "optimised.onnx")
    options.log_severity_level = 4
    runner = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    nodes = onnx.load(options.optimized_model_filepath).graph.node
    return runner, Counter(node.op_type for node in nodes)
