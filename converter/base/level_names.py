"""The name of a tensor that holds a Paddle variable as uint8 levels. It says how to read them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, Array

_NAME = re.compile(r"(.*):levels\(scale=(-?\d+\.?\d*(?:e[-+]\d+)?),zero=(\d{1,3})\)", re.DOTALL)


class Grid(NamedTuple):
    """Level n stands for the number `(n - zero) * scale`."""

    scale: float
    zero: int

    def numbers(self, levels: Array) -> Array:
        return (levels.astype(FLOAT32) - self.zero) * np.float32(self.scale)


def level_name(variable: str, grid: Grid) -> str:
    return f"{variable}:levels(scale={np.float32(grid.scale)!s},zero={grid.zero})"


def levels_among(names: Iterable[str]) -> dict[str, tuple[str, Grid]]:
    """By variable, the tensor that has its levels, and their grid."""
    matches = filter(None, map(_NAME.fullmatch, names))
    return {found[1]: (found[0], Grid(float(found[2]), int(found[3]))) for found in matches}
