"""Find which of the files around a program are its weights: by name if possible, or by content."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from paddleops.converter.base.errors import Error, listed, located, note, printable, require
from paddleops.converter.formats.discovery import Kinds, kinds_in, paired_names, subfolders
from paddleops.converter.formats.sniffing import ADVICE, PROGRAMS, Kind, kind_of
from paddleops.converter.formats.weights import Declared, Found, Misfit, Wanted
from paddleops.converter.storage.archives import reached
from paddleops.converter.storage.paths import File, require_in

_WEIGHTS_WORD = re.compile(r"(pdi?)?param(eter)?s?|weights?", re.IGNORECASE)
_NO_SUBJECT = re.compile(rf"{_WEIGHTS_WORD.pattern}|(pd)?model|json|\.bin$", re.IGNORECASE)
_ANY_PROGRAMS_WEIGHTS = ("__params__", "params", "__params__.pdiparams")


def find_weights(
    declared: Mapping[str, Declared],
    read: set[str],
    program: File,
    params: Path | Mapping[str, Any] | None,
) -> Found:
    """The weights that ops read, and their files."""
    wanted = Wanted(declared, sorted(read & declared.keys()))
    if isinstance(params, Mapping):
        raise Error("a saved model's params must be a file or a folder, not a dict")
    if not wanted.needed:
        return Found({}, [])
    return wanted.read(reached(params)) if params else _Search(program, wanted).run()


class _Search:
    def __init__(self, program: File, wanted: Wanted) -> None:
        self._program, self._folder, self._wanted = program, program.parent, wanted
        self._misfits: list[Error] = []

    def run(self) -> Found:
        own_files = self._wanted.files_in(self._folder)
        # Only a 1.x program may have either kind of weights, whatever else lies beside it.
        is_optional = len(own_files) == len(self._wanted.needed) and self._program.suffix == ""
        paired = self._paired()
        found = self._fitting(paired, is_meant=not is_optional)
        if found and self._program.name != "__model__":
            return self._agreed(found)
        found = found or next(filter(None, self._by_content(is_meant=not is_optional)), {})
        if own_files:
            found = self._fitting([self._folder], is_meant=not found) | found
        elif not found:
            found = self._fitting(self._in_subfolders())
        if not found:
            return self._despite_shapes() if is_optional else self._refuse()
        agreed, place = self._agreed(found), next(iter(found))
        if all(each not in paired and self._is_named_for_another(each) for each in found):
            raise Error(f"{self._program}: its weights are missing. {_fits_but_is_another(place)}")
        if self._misfits or place not in (*paired, self._folder):
            note(f"the weights are taken from {place}")
        return agreed

    def _is_named_for_another(self, place: File) -> bool:
        """Two versions of a model have the same shapes, so only the names tell them apart."""
        if place == self._folder:
            return False
        ours, theirs = _subject(self._program), _subject(place)
        if theirs and place.suffix == ".pdiparams":  # Paddle names this file after its program
            return theirs != ours
        if not theirs and place.parent != self._folder:
            theirs = _subject(place.parent)
        return bool(ours and theirs) and theirs != ours

    def _paired(self) -> list[File]:
        files: list[File] = [self._folder / name for name in paired_names(self._program)]
        return [file for file in files if file.is_file() and kind_of(file) is not Kind.PICKLE][:1]

    def _despite_shapes(self) -> Found:
        """Paddle takes a variable's own file as it is, and tools that prune leave old shapes."""
        shapeless = dict.fromkeys(self._wanted.needed, Declared(()))
        found = Wanted(shapeless, self._wanted.needed).read(self._folder)
        note(f"{self._misfits[-1]} The file's shape is taken, as Paddle takes it.")
        return found

    def _by_content(self, *, is_meant: bool) -> Iterator[dict[File, Found]]:
        """The combined files that fit: first those whose names are most like the program's."""
        files = self._combined_files(kinds_in(self._folder))
        subject = _subject(self._program)
        yield self._fitting(
            [file for file in files if _subject(file) == subject], is_meant=is_meant
        )
        yield self._fitting([file for file in files if not _subject(file)])
        yield self._fitting(files)

    def _combined_files(self, kinds: Kinds) -> list[File]:
        others = [f for f, kind in kinds.items() if kind in PROGRAMS and f != self._program]
        taken = {name for other in others for name in paired_names(other)}
        taken = taken.difference(_ANY_PROGRAMS_WEIGHTS).union(self._wanted.declared)
        files = [
            file
            for file, kind in kinds.items()
            if file.name not in taken
            and (kind is Kind.TENSORS or (kind is Kind.LFS_POINTER and _has_weights_name(file)))
        ]
        # A lone weight's shape is too little to tell its file from a stale variable's.
        return files if len(self._wanted.declared) > 1 else list(filter(_has_weights_name, files))

    def _in_subfolders(self) -> list[File]:
        places: list[File] = []
        for folder in subfolders(self._folder):
            with suppress(OSError):
                kinds = kinds_in(folder)
                if not any(kind in PROGRAMS for kind in kinds.values()):
                    places += [folder, *self._combined_files(kinds)]
        return places

    def _fitting(self, places: Sequence[File], *, is_meant: bool = False) -> dict[File, Found]:
        """Weights that are meant for the program and are damaged are not replaced by others."""
        found = {}
        for place in places:
            try:
                with located(place):
                    require_in(self._folder, place, "Name it with --params.")
                found[place] = self._wanted.read(place)
            except Misfit as misfit:
                if is_meant:
                    self._misfits.append(misfit)
            except Error:
                if is_meant:
                    raise
        return found

    def _agreed(self, found: dict[File, Found]) -> Found:
        (first, chosen), *others = found.items()
        for other, rival in others:
            for name, weight in chosen.weights.items():
                require(
                    weight.read().tobytes() == rival.weights[name].read().tobytes(),
                    f"{self._program}: {listed([str(first), str(other)])} both have weights that "
                    f"fit it, and they differ in {name!r}. Choose one with --params.",
                )
        return Found(chosen.weights, [file for one in found.values() for file in one.files])

    def _refuse(self) -> NoReturn:
        if self._misfits:
            raise self._misfits[0]
        expected = paired_names(self._program)[-1]
        lines = [
            f"{self._program}: its weights are missing. Beside it there is neither {expected} nor "
            f"a file for each weight, such as {self._wanted.needed[0]!r}. Name them with --params."
        ]
        raise Error("\n".join([*lines, *list(self._rejections())[:3]]))

    def _rejections(self) -> Iterator[str]:
        """Why files that look like weights were not taken."""
        for file, kind in kinds_in(self._folder).items():
            if _has_weights_name(file) and file.suffix != ".info" and kind in ADVICE:
                try:
                    with located(file):
                        require_in(self._folder, file, "Name it with --params.")
                    self._wanted.read(file)
                    yield _fits_but_is_another(file)
                except Error as error:
                    yield str(error)


def _fits_but_is_another(place: File) -> str:
    return printable(
        f"{place} would fit, but goes with another model, judging by its name. "
        f"To use it anyway, add --params {shlex.quote(str(place))}"
    )


def _subject(file: File) -> list[str]:
    """A name's words and numbers, less those for its role: `net_model` pairs with `net.params`."""
    return re.findall(r"\d+|[^\W\d_]+", _NO_SUBJECT.sub(" ", file.name).lower())


def _has_weights_name(file: File) -> bool:
    return _WEIGHTS_WORD.search(file.name) is not None
