"""Programs with the layers of the benchmark models, generated weights, and feeds."""

import numpy as np

from support.harness import floats, ints
from support.programs import step, var


class _Layers:
    def __init__(self, feed):
        self.vars, self.ops = [feed], []

    def weight(self, *shape, fan_in=16):
        name, limit = f"w{len(self.vars)}", (3 / fan_in) ** 0.5
        values = floats(*shape, low=-limit, high=limit, seed=len(self.vars))
        self.vars.append(var(name, list(shape), persistable=True, value=values.tolist()))
        return name

    def add(self, op_type, inputs, output="Out", **attrs):
        name = f"y{len(self.ops)}"
        self.ops.append(step(op_type, inputs, {output: name}, **attrs))
        return name

    def fc(self, x, width, size):
        return self.add("mul", {"X": x, "Y": self.weight(width, size, fan_in=width)})

    def conv(self, x, channels, size, stride=1):
        slots = {"Input": x, "Filter": self.weight(size, channels, 3, 3, fan_in=9 * channels)}
        y = self.add("conv2d", slots, "Output", paddings=[1, 1], strides=[stride, stride])
        return self.add("relu", {"X": y})

    def program(self, result):
        return {"vars": self.vars, "ops": self.ops, "feed": ["x"], "fetch": [result]}


def residual_network():
    net = _Layers(var("x", [-1, 3, -1, -1]))
    x, channels = "x", 3
    for size in (16, 32, 64):
        x, channels = net.conv(x, channels, size, stride=2), size
        x = net.add("elementwise_add", {"X": x, "Y": net.conv(x, size, size)})
    x = net.add("pool2d", {"X": x}, pooling_type="avg", global_pooling=True, ksize=[1, 1])
    return net.program(net.fc(x, channels, 100)), {"x": floats(4, 3, 224, 224)}


def _text_model(layers, size=64, vocabulary=1000):
    net = _Layers(var("x", [-1, 1], "int64", lod_level=1))
    words = net.add("lookup_table", {"Ids": "x", "W": net.weight(vocabulary, size)})
    offsets = np.append(0, np.cumsum(ints(64, low=8, high=41)))
    feeds = {"x": ints(int(offsets[-1]), 1, high=vocabulary), "x.lod0": offsets}
    return net.program(layers(net, words, size)), feeds


def _two_way_gru(net, x, size):
    """As in LAC."""
    sides = []
    for is_reverse in (False, True):
        weights = {
            "Weight": net.weight(size, 3 * size, fan_in=size),
            "Bias": net.weight(1, 3 * size),
        }
        slots = {"Input": net.fc(x, size, 3 * size), **weights}
        sides.append(net.add("gru", slots, "Hidden", is_reverse=is_reverse))
    return net.fc(net.add("concat", {"X": sides}, axis=1), 2 * size, 57)


def _pooled_lstm(net, x, size):
    """With peepholes, as in the sentiment model."""
    weights = {"Weight": net.weight(size, 4 * size, fan_in=size), "Bias": net.weight(1, 7 * size)}
    hidden = net.add("lstm", {"Input": net.fc(x, size, 4 * size), **weights}, "Hidden")
    return net.fc(net.add("sequence_pool", {"X": hidden}, pooltype="MAX"), size, 2)


STAND_INS = {
    "Generated residual network": residual_network,
    "Generated GRU tagger": lambda: _text_model(_two_way_gru),
    "Generated LSTM classifier": lambda: _text_model(_pooled_lstm),
}
