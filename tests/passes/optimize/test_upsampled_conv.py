import numpy as np
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, RuntimeException

from paddleops.converter.export.targets import ONNX_RUNTIME, PORTABLE, target_for
from paddleops.converter.toolkit import op
from support.harness import floats, run, session
from support.rewriting import rewritten_model, rewritten_ops, terms, upsample

SMALL, LARGE = floats(2, 48, 3, 2), floats(2, 5, 12, 8)
SAME = [1, 1, 1, 1]


def conv(x, kernel=(3, 3), **attributes):
    return op.Conv(x, floats(4, x.shape[1], *kernel) / 20, terms(4), **attributes)


@pytest.mark.parametrize(
    ("target", "ops"), [(ONNX_RUNTIME, "Conv ConvTranspose"), (PORTABLE, "ConvTranspose")]
)
@pytest.mark.parametrize(
    ("scale", "kernel", "pads"),
    [(2, (3, 3), SAME), (4, (3, 3), [0, 2, 1, 0]), (2, (3, 4), [2, 1, 2, 2]), (8, (1, 3), [0] * 4)],
)
def test_the_conv_runs_on_the_small_map(scale, kernel, pads, target, ops):
    def model(x):
        return conv(upsample(x, scale), kernel, pads=pads)

    assert rewritten_ops(model, SMALL, target=target) == ops


@pytest.mark.parametrize(
    "model",
    [
        lambda x: conv(upsample(x), strides=[2, 2]),
        lambda x: conv(upsample(x), pads=[2] * 4, dilations=[2, 2]),
        lambda x: conv(upsample(x), pads=[3] * 4),
        lambda x: conv(upsample(x), (1, 1)),
        lambda x: conv(upsample(x, 2.5)),
        lambda x: conv(op.Resize(x, None, np.float32([1, 1, 2, 2]), mode="linear")),
    ],
)
def test_other_convs_stay(model):
    assert rewritten_ops(model, SMALL) == "Resize Conv"


def test_few_channels_and_gpus_gain_nothing():
    assert rewritten_ops(lambda x: conv(upsample(x)), LARGE) == "Resize Conv"
    on_gpu = target_for(target="cuda")
    assert rewritten_ops(lambda x: conv(upsample(x)), SMALL, target=on_gpu) == "Resize Conv"


def neck(small, middle, large):
    return conv(op.Concat(upsample(small, 4), large, upsample(middle), axis=1), pads=SAME)


MAPS = (SMALL, floats(2, 7, 6, 4), LARGE)


@pytest.mark.parametrize("batch", [2, 0])
@pytest.mark.parametrize("dynamic", [(), (0, 2, 3)])
def test_a_concat_is_taken_apart(batch, dynamic):
    ops = rewritten_ops(neck, *(x[:batch] for x in MAPS), dynamic=dynamic).split()
    assert (ops.count("Resize"), ops[-1]) == (1, "Add")


def test_parts_that_differ_in_size_are_still_refused():
    model = session(rewritten_model(neck, *MAPS, dynamic=(0, 2, 3)))
    for large in (LARGE[:1], LARGE[:, :, :1]):
        with pytest.raises((Fail, RuntimeException), match="differ in size"):
            run(model, {"in0": MAPS[0], "in1": MAPS[1], "in2": large})


def test_a_target_without_checks_needs_fixed_sizes():
    assert rewritten_ops(neck, *MAPS, target=PORTABLE) == "Resize Resize Concat Conv"
    assert rewritten_ops(neck, *MAPS, target=PORTABLE, dynamic=()).endswith("Add")
