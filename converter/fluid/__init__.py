"""Paddle 1.x and 2.x spellings, turned into canonical ops."""

from paddleops.converter.fluid.spelling import spelling_table
from paddleops.converter.fluid.translation import translate

__all__ = ["spelling_table", "translate"]
