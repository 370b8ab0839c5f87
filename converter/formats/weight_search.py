"""Find which of the files around a program are its weights: by name if possible, or by content."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from paddleops.converter.base.errors import Error, located, note, printable, require
from paddleops.converter.base.unpacked import display_name
from paddleops.converter.formats.discovery import Kinds, kinds_in, paired_names, subfolders
from paddleops.converter.formats.sniffing import ADVICE, PROGRAMS, Kind, kind_of
from paddleops.converter.formats.weights import WITHOUT_WEIGHTS, Declared, Found, Misfit, Wanted
from paddleops.converter.storage.paths import require_in

_WEIGHTS_WORD = re.compile(r"(pdi?)?param(eter)?s?|weights?", re.IGNORECASE)
_ROLE_WORDS = re.compile(rf"{_WEIGHTS_WORD.pattern}|(pd)?model|json|\.bin$", re.IGNORECASE)
_ANY_PROGRAMS_WEIGHTS = ("__params__", "params", "__params__.pdiparams")


def find_weights(
    declared: Mapping[str, Declared],
    read: set[str],
    program: Path,
    params: Path | Mapping[str, Any] | None,
) -> Found:
    """The weights that ops read, and their files."""
    wanted = Wanted(declared, sorted(read & declared.keys()))
    if params is WITHOUT_WEIGHTS:
        return wanted.absent()
    if isinstance(params, Mapping):
        raise Error("a saved model's params must be a file or a folder, not a dict")
    if not wanted.needed:
        return Found({}, [])
    return wanted.read(params) if params else _Search(program, wanted).run()


class _Search:
    def __init__(self, program: Path, wanted: Wanted) -> None:
        self._program, self._folder, self._wanted = program, program.parent, wanted
        self._name = display_name(program)
        self._misfits: list[Error] = []

    def run(self) -> Found:
        own_files = self._wanted.files_in(self._folder)
        # A 1.x program with a file for each weight can do without a combined file that is damaged.
        is_complete = len(own_files) == len(self._wanted.needed) and self._program.suffix == ""
        paired = self._paired_file()
        found = self._read_fitting(paired, must_fit=not is_complete)
        if found and self._program.name != "__model__":
            return self._choose(found)
        found = found or next(filter(None, self._search_by_content(must_fit=not is_complete)), {})
        if own_files:
            found = self._read_fitting([self._folder], must_fit=not found) | found
        elif not found:
            found = self._read_fitting(self._in_subfolders())
        if not found:
            return self._read_ignoring_shapes() if is_complete else self._refuse()
        chosen, place = self._choose(found), next(iter(found))
        if all(each not in paired and self._is_named_for_another(each) for each in found):
            raise Error(f"{self._name}: its weights are missing. {_fits_but_is_another(place)}")
        if self._misfits or place not in (*paired, self._folder):
            note(f"the weights are taken from {display_name(place)}")
        return chosen

    def _is_named_for_another(self, place: Path) -> bool:
        """Two versions of a model have the same shapes, so only the names tell them apart."""
        if place == self._folder:
            return False
        ours, theirs = _model_name(self._program), _model_name(place)
        if theirs and place.suffix == ".pdiparams":  # Paddle names this file after its program
            return theirs != ours
        if not theirs and place.parent != self._folder:
            theirs = _model_name(place.parent)
        return bool(ours and theirs) and theirs != ours

    def _paired_file(self) -> list[Path]:
        files = [self._folder / name for name in paired_names(self._program)]
        return [file for file in files if file.is_file() and kind_of(file) is not Kind.PICKLE][:1]

    def _read_ignoring_shapes(self) -> Found:
        """Paddle takes a variable's own file as it is, and tools that prune leave old shapes."""
        shapeless = {name: replace(d, shape=()) for name, d in self._wanted.declared.items()}
        found = Wanted(shapeless, self._wanted.needed).read(self._folder)
        note(f"{self._misfits[-1]} The file's shape is taken, as Paddle takes it.")
        return found

    def _search_by_content(self, *, must_fit: bool) -> Iterator[dict[Path, Found]]:
        """The combined files that fit: first those whose names are most like the program's."""
        files = self._combined_files(kinds_in(self._folder))
        ours = _model_name(self._program)
        yield self._read_fitting(
            [file for file in files if _model_name(file) == ours], must_fit=must_fit
        )
        yield self._read_fitting([file for file in files if not _model_name(file)])
        yield self._read_fitting(files)

    def _combined_files(self, kinds: Kinds) -> list[Path]:
        others = [f for f, kind in kinds.items() if kind in PROGRAMS and f != self._program]
        taken = {name for other in others for name in paired_names(other)}
        taken = taken.difference(_ANY_PROGRAMS_WEIGHTS).union(self._wanted.declared)
        files = [
            file
            for file, kind in kinds.items()
            if file.name not in taken
            and (kind is Kind.TENSORS or (kind is Kind.LFS_POINTER and _has_weights_name(file)))
        ]
        # With one weight, any leftover variable's file of that shape would fit: ask for a name too.
        return files if len(self._wanted.declared) > 1 else list(filter(_has_weights_name, files))

    def _in_subfolders(self) -> list[Path]:
        places: list[Path] = []
        for folder in subfolders(self._folder):
            with suppress(OSError):
                kinds = kinds_in(folder)
                if not any(kind in PROGRAMS for kind in kinds.values()):
                    places += [folder, *self._combined_files(kinds)]
        return places

    def _read_fitting(self, places: Sequence[Path], *, must_fit: bool = False) -> dict[Path, Found]:
        """With `must_fit`, these are named as the program's own, so damage in one is an error."""
        found = {}
        for place in places:
            try:
                found[place] = self._read(place)
            except Misfit as misfit:
                if must_fit:
                    self._misfits.append(misfit)
            except Error:
                if must_fit:
                    raise
        return found

    def _read(self, place: Path) -> Found:
        with located(place):
            require_in(self._folder, place, "Name it with --params.")
        return self._wanted.read(place)

    def _choose(self, found: dict[Path, Found]) -> Found:
        """The first candidate. All that fit must hold the same values."""
        (first, chosen), *others = found.items()
        for other, rival in others:
            for name, weight in chosen.weights.items():
                require(
                    weight.read().tobytes() == rival.weights[name].read().tobytes(),
                    f"{self._name}: {display_name(first)}, {display_name(other)} both have weights "
                    f"that fit it, and they differ in {name!r}. Choose one with --params.",
                )
        return Found(chosen.weights, [file for one in found.values() for file in one.files])

    def _refuse(self) -> NoReturn:
        if self._misfits:
            raise self._misfits[0]
        expected = paired_names(self._program)[-1]
        lines = [
            f"{self._name}: its weights are missing. Beside it there is neither {expected} nor "
            f"a file for each weight, such as {self._wanted.needed[0]!r}. Name them with --params."
        ]
        raise Error("\n".join([*lines, *list(self._rejections())[:3]]))

    def _rejections(self) -> Iterator[str]:
        """Why files that look like weights were not taken."""
        for file, kind in kinds_in(self._folder).items():
            is_likely = _has_weights_name(file) or kind is Kind.SAFETENSORS
            if is_likely and file.suffix != ".info" and kind in ADVICE:
                try:
                    self._read(file)
                    yield _fits_but_is_another(file)
                except Error as error:
                    yield str(error)


def _fits_but_is_another(place: Path) -> str:
    name = display_name(place)
    return printable(
        f"{name} would fit, but goes with another model, judging by its name. "
        f"To use it anyway, add --params {shlex.quote(name)}"
    )


def _model_name(file: Path) -> list[str]:
    """The words of a file's name that name the model: `net`, for `net_model` and `net.params`."""
    return re.findall(r"\d+|[^\W\d_]+", _ROLE_WORDS.sub(" ", file.name).lower())


def _has_weights_name(file: Path) -> bool:
    return _WEIGHTS_WORD.search(file.name) is not None
