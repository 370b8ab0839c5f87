"""A table case's id comes from what it holds, so that a new row renames no other."""

import inspect
import zlib
from dataclasses import fields, is_dataclass

import numpy as np


def case_id(table, case):
    """As in `nn.pooling-pool2d-float32-2x3x4x4-9f3a61`, with the first feed's dtype and shape."""
    words = [table, case.name.replace(" ", "_")]
    if case.feeds:
        first = np.asarray(next(iter(case.feeds.values())))
        words += [first.dtype.name, "x".join(map(str, first.shape)) or "scalar"]
    if case.refused:
        words.append("refused")
    digest = zlib.crc32(_text([case.given, case.feeds]).encode())
    return "-".join([*words, f"{digest:08x}"[:6]])


def _text(value):
    """Like `repr`, but the same in every NumPy and on every CPU."""
    if isinstance(value, np.ndarray | np.generic):
        return f"{value.dtype.name}{value.shape}{_text(value.ravel()[:64].tolist())}"
    if isinstance(value, float | complex):
        return f"{value:.4g}"  # the last digits of a computed number may vary
    if is_dataclass(value):
        return _text([getattr(value, field.name) for field in fields(value)])
    if isinstance(value, dict):
        return _text(list(value.items()))
    if isinstance(value, set | frozenset):
        return _text(sorted(value))
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_text, value))}]"
    return "" if callable(value) else str(value)


def current_row():
    """The file and line of the table row that is being built, if one is."""
    frame = inspect.currentframe()
    while frame := frame.f_back:
        if frame.f_code.co_name == "<module>" and frame.f_globals["__name__"] == "<run_path>":
            return f"{frame.f_code.co_filename}:{frame.f_lineno}"
    return None
