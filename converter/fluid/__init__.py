"""Paddle 1.x and 2.x spellings, turned into canonical ops. One file per family of ops."""

from paddleops.converter.fluid.spelling import spellings
from paddleops.converter.fluid.translation import translate

__all__ = ["spellings", "translate"]
