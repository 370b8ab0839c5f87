"""One set of inputs for several conversions of a source, each with its own names and sizes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from paddleops.converter.base.errors import listed, located, note, require
from paddleops.converter.base.metadata_keys import EDITS
from paddleops.converter.base.progress import progress
from paddleops.converter.editing import Edits, apply_edits
from paddleops.converter.program.feeds import fed_array, require_known_names
from paddleops.converter.program.ir import Feed, Program, Var, describe_tensor, lod_name
from paddleops.converter.reference import Evaluation
from paddleops.converter.runtime.runner import Runner
from paddleops.converter.support import require_support
from paddleops.converter.validation.dataflow import Usage
from paddleops.converter.validation.inputs.search import find_samples
from paddleops.converter.validation.inputs.sizes import Shapes, with_sizes


@dataclass(frozen=True)
class Candidate:
    name: str
    runner: Runner
    program: Program  # the source, with the edits that the model records
    inputs: Sequence[Feed | None]  # the model's input for each of the program's, if it has one

    @classmethod
    def of(cls, source: Program, name: str, runner: Runner) -> "Candidate":
        with located(f"{name} is not a conversion of {source.source}"):
            program = apply_edits(source, Edits.from_json(runner.metadata.get(EDITS, "{}")))
            inputs = _pair_inputs(program.feeds, runner.feeds)
        if lacked := [output for output, _ in program.fetches if output not in runner.output_names]:
            note(f"{name} lacks the outputs {listed(lacked)}. Is it a conversion of this source?")
        return cls(name, runner, program, inputs)

    def rename(self, arrays: Mapping[str, Any], common: Program) -> dict[str, Any]:
        """The common program's inputs, under this model's names."""
        names = {}
        for feed, own in zip(common.feeds, self.inputs, strict=True):
            if own:
                names[feed.name] = own.name
                names |= {
                    lod_name(feed.name, k): lod_name(own.name, k) for k in range(feed.lod_level)
                }
        return {names[name]: array for name, array in arrays.items() if name in names}


def _pair_inputs(ours: Sequence[Feed], theirs: Sequence[Feed]) -> list[Feed | None]:
    """By name, and the rest in order. Another converter may rename an input, or drop one."""
    paired = {feed.name: feed for feed in theirs}
    names = [feed.name for feed in ours]
    strangers = [feed for feed in theirs if feed.name not in names]
    if strangers:
        left = [name for name in names if name not in paired]
        require(
            len(left) == len(strangers),
            f"it takes {listed(list(paired))}, and the program takes {listed(names) or 'nothing'}",
        )
        paired |= dict(zip(left, strangers, strict=True))
    for feed in ours:
        own = paired.get(feed.name, feed)
        require(
            len(own.shape) == len(feed.shape),
            f"its input {_describe(own)} stands for the program's {_describe(feed)}",
        )
    return [paired.get(name) for name in names]


def common_program(candidates: Sequence[Candidate]) -> Program:
    """The first model's program, with each size fixed that any of the models fixes."""
    first = candidates[0]
    feeds = list(first.program.feeds)
    for other in candidates:
        problem = f"no inputs suit both {other.name} and the models before it"
        require(
            [feed.var for feed in other.program.feeds] == [feed.var for feed in feeds],
            f"{problem}: they start at different variables. Time them one at a time.",
        )
        with located(problem):
            feeds = [
                _narrow(feed, own) if own else feed
                for feed, own in zip(feeds, other.inputs, strict=True)
            ]
        if _ends(other) != _ends(first):
            note(f"{other.name} ends at other variables than {first.name}, so its work differs")
    return replace(first.program, feeds=tuple(feeds))


def _ends(candidate: Candidate) -> set[Var]:
    return {var for _, var in candidate.program.fetches}


def _narrow(feed: Feed, own: Feed) -> Feed:
    pairs = list(zip(feed.shape, own.shape, strict=True))
    require(
        all(isinstance(a, str) or isinstance(b, str) or a == b for a, b in pairs),
        f"it takes {_describe(own)}, not {_describe(feed)}. Convert them with one --input-shape.",
    )
    return replace(feed, shape=tuple(b if isinstance(b, int) else a for a, b in pairs))


def _describe(feed: Feed) -> str:
    return f"{feed.name!r}, {describe_tensor(feed.dtype, feed.shape)}"


def inputs_for(
    program: Program, feeds: Mapping[str, Any] | None, shapes: Shapes
) -> Mapping[str, Any]:
    """The user's inputs, checked; or the first that `validate` would make up."""
    if feeds is not None:
        require_known_names(feeds, program.feeds)
        return {**feeds, **{feed.name: fed_array(feeds, feed) for feed in program.feeds}}
    with located("no inputs can be made up, so give some with --feed"):
        require_support(program, Evaluation.registry)
    with progress("Making up inputs"):
        return find_samples(with_sizes(program, shapes), Usage(program), count=1)[0].feeds
