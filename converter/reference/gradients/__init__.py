"""Gradient ops that a model runs in its forward pass, to the second order."""

from functools import partial

from paddleops.converter.base.dtypes import Array
from paddleops.converter.program.gradients import register_gradient
from paddleops.converter.reference import Evaluation

gradient = partial(register_gradient, Evaluation.registry, Array)
