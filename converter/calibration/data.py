"""The inputs that a model is measured on: the user's own, or made-up ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from paddleops.converter.base.aliases import Calibration
from paddleops.converter.base.dtypes import Array, is_float
from paddleops.converter.base.errors import Error, located, require
from paddleops.converter.program import feeds
from paddleops.converter.program.ir import Feed, Program, lod_name
from paddleops.converter.reference import Evaluation
from paddleops.converter.storage.npz import read_npz
from paddleops.converter.support import require_support
from paddleops.converter.validation.dataflow import Usage
from paddleops.converter.validation.inputs.search import find_samples

ADVICE = "Give real inputs with --calibrate PATH: an .npz file, or a folder of them."


@dataclass(frozen=True)
class Run:
    """The inputs of one run. A file is read each time, to keep only one in memory."""

    place: str
    source: Path | Mapping[str, Any]
    declared: tuple[Feed, ...]

    def read(self) -> dict[str, Array]:
        given = read_npz(self.source) if isinstance(self.source, Path) else self.source
        with located(self.place):
            feeds.require_known_names(given, self.declared)
            return dict(pair for feed in self.declared for pair in _checked(given, feed))


def _checked(given: Mapping[str, Any], feed: Feed) -> Iterator[tuple[str, Array]]:
    array = feeds.fed_array(given, feed)
    # Pixels that are still integers have not been through the model's preprocessing.
    dtype = np.asarray(given[feed.name]).dtype
    is_alike = is_float(dtype) or not is_float(feed.dtype)
    require(is_alike, f"the input {feed.name!r} is {dtype}, and the model takes {feed.dtype}")
    require(array.size, f"the input {feed.name!r} is empty: it has the shape {list(array.shape)}")
    require(np.isfinite(array).all(), f"the input {feed.name!r} has NaN or infinity")
    yield feed.name, array
    levels = range(feed.lod_level - 1, feed.lod_level - 1 - feeds.given_levels(given, feed), -1)
    for level, offsets in zip(levels, feeds.fed_offsets(given, feed, len(array)), strict=False):
        yield lod_name(feed.name, level), offsets


def given_runs(given: Calibration, program: Program) -> list[Run]:
    """Each is checked now, before any long work."""
    sources: dict[str, Path | Mapping[str, Any]]
    if isinstance(given, str | PathLike):
        path = Path(given)
        with located(path):
            require(path.exists(), "there is no such file or folder of calibration inputs")
            files = sorted(path.glob("[!.]*.npz")) if path.is_dir() else [path]
            require(files, "the folder has no .npz file of calibration inputs")
        sources = {str(file): file for file in files}
    elif isinstance(given, Mapping):
        sources = {"calibrate": given}
    else:
        kinds = "a path, a dict of arrays or a list of such dicts"
        require(
            isinstance(given, Sequence), f"calibrate must be {kinds}, not {type(given).__name__}"
        )
        require(given, "calibrate has no inputs")
        sources = {f"calibrate[{number}]": each for number, each in enumerate(given or ())}
    runs = [Run(place, source, program.feeds) for place, source in sources.items()]
    is_varied = [any(x.min() < x.max() for x in run.read().values()) for run in runs]
    place = given if isinstance(given, str | PathLike) else "calibrate"
    with located(place):
        require(any(is_varied), "each input is all one number, which shows nothing of its range")
    return runs


def made_up_runs(program: Program) -> list[Run]:
    try:
        require_support(program, Evaluation.registry)
        samples = find_samples(program, Usage(program))
    except Error as error:
        raise Error(f"--int8 found no made-up input to measure its error on. {ADVICE}") from error
    return [Run("a made-up input", sample.feeds, program.feeds) for sample in samples]
