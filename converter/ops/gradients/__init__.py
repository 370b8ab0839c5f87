"""Gradient ops that a model runs in its forward pass, to the second order.

`out_grad` is the gradient with respect to the forward op's result. A second-order op is the
gradient of a first-order one, whose `out_grad` it calls `grad_out`. It gets `grad_x_grad`, the
gradient with respect to that op's result.
"""

from functools import partial

from paddleops.converter.ops import Lowering
from paddleops.converter.program.gradients import register_gradient
from paddleops.converter.toolkit import Value

gradient = partial(register_gradient, Lowering.registry, Value)
