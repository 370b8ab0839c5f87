"""Break lowerings on purpose, and count how many of the faults `validate` catches and places.

    python benchmarks/mutation.py tests/corpus/*/ --each 10

A CASE is a folder as in `tests/corpus`. A mutant is its model, converted with one fault in one op.
Many faults change nothing, so a mutant counts as harmful if it fails on the outputs that Paddle
recorded for the case. `validate` sees neither those outputs nor their inputs.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Literal, get_args, get_origin
from unittest.mock import patch

import click
import numpy as np
import onnx

import paddleops
from paddleops.converter.export.build import build
from paddleops.converter.loading import load
from paddleops.converter.ops import Lowering
from paddleops.converter.program.binding import parameters_of
from paddleops.converter.program.ir import Op, Program, walk
from paddleops.converter.runtime.runner import Runner
from paddleops.converter.toolkit import Value, op

_TRIES_PER_MUTANT = 20

Arguments = dict[str, Any]
Lower = Callable[[Arguments], Any]
# Lowers an op wrongly, given how to lower it rightly. It raises where it does not apply.
Fault = Callable[[Lower, Callable[..., Any], Arguments, Random], Any]


def changed_attribute(lower: Lower, function: Any, given: Arguments, random: Random) -> Any:
    name = random.choice([name for name, value in given.items() if _is_attribute(value)])
    annotation = parameters_of(function)[name].annotation
    if get_origin(annotation) is Literal:
        return lower({**given, name: random.choice(get_args(annotation))})
    return lower({**given, name: _changed(given[name], random)})


def swapped_operands(lower: Lower, function: Any, given: Arguments, random: Random) -> Any:
    a, b = random.sample([name for name, value in given.items() if not _is_attribute(value)], 2)
    return lower({**given, a: given[b], b: given[a]})


def scaled_result(lower: Lower, function: Any, given: Arguments, random: Random) -> Any:
    return _with_first(lower(given), lambda x: x * 1.01)


def shifted_result(lower: Lower, function: Any, given: Arguments, random: Random) -> Any:
    return _with_first(lower(given), lambda x: x + (0.01 if x.dtype.kind == "f" else 1))


def reversed_result(lower: Lower, function: Any, given: Arguments, random: Random) -> Any:
    def backwards(x: Value) -> Value:
        return op.Slice(x, [-1], [-(2**62)], [random.randrange(x.rank)], [-1], shape=x.shape)

    return _with_first(lower(given), backwards)


FAULTS: tuple[Fault, ...] = (
    changed_attribute,
    swapped_operands,
    scaled_result,
    shifted_result,
    reversed_result,
)


def _is_attribute(value: Any) -> bool:
    first = value[0] if isinstance(value, list | tuple) and value else value
    return isinstance(first, int | float | str | list | tuple)


def _changed(value: Any, random: Random) -> Any:
    if isinstance(value, list | tuple):
        place = random.randrange(len(value))
        return [_changed(item, random) if n == place else item for n, item in enumerate(value)]
    if isinstance(value, bool):
        return not value
    return value + 1 if isinstance(value, int) else value * 1.5 or 0.1


def _with_first(results: Any, change: Callable[[Value], Value]) -> Any:
    if type(results) is tuple:
        return (_with_first(results[0], change), *results[1:])
    return change(results).with_lod(results.lod)


@dataclass(frozen=True)
class Mutant:
    fault: str
    op: Op  # in the main block: the broken one, or the loop or branch that holds it
    model: onnx.ModelProto


def mutants(program: Program, count: int, random: Random) -> Iterator[Mutant]:
    """Distinct models. The op's type is drawn first, so that rare types get their share."""
    by_type: dict[str, list[tuple[Op, Op]]] = {}
    for outer in program.ops:
        for inner in walk([outer]):
            by_type.setdefault(inner.type, []).append((outer, inner))
    seen = {build(program).whole().SerializeToString()}
    for _ in range(count * _TRIES_PER_MUTANT):
        outer, target = random.choice(random.choice(list(by_type.values())))
        fault = random.choice(FAULTS)
        try:
            model = _built_with(program, target, fault, random)
        except paddleops.Error:
            continue
        if (content := model.SerializeToString()) not in seen and _loads(model):
            seen.add(content)
            yield Mutant(fault.__name__, outer, model)
        if len(seen) > count:
            return


def _built_with(program: Program, target: Op, fault: Fault, random: Random) -> onnx.ModelProto:
    sound = Lowering.call

    def call(self: Lowering, called: Op, function: Any, given: Arguments) -> Any:
        def lower(arguments: Arguments) -> Any:
            return sound(self, called, function, arguments)

        return fault(lower, function, given, random) if called is target else lower(given)

    with patch.object(Lowering, "call", call):
        return build(program).whole()


def _loads(model: onnx.ModelProto) -> bool:
    try:
        Runner(model)
    except paddleops.Error:
        return False
    return True


def is_harmful(model: onnx.ModelProto, case: Path) -> bool:
    settings, runner = json.loads((case / "case.json").read_text()), Runner(model)
    for arrays in (dict(np.load(path)) for path in sorted(case.glob("run*.npz"))):
        try:
            results = runner.run({k[3:]: x for k, x in arrays.items() if k.startswith("in:")})
        except paddleops.Error:
            return True
        for key in (key for key in arrays if key.startswith("out:")):
            position, dot, level = key[4:].partition(".")
            got, want = results.get(list(results)[int(position)] + dot + level), arrays[key]
            if got is None or (got.dtype, got.shape) != (want.dtype, want.shape):
                return True
            margins = (settings["rtol"], settings["atol"]) if want.dtype.kind == "f" else (0, 0)
            if not np.allclose(got, want, *margins, equal_nan=True):
                return True
    return False


def outcome_of(mutant: Mutant, source: Path) -> str:
    report = paddleops.validate(source, mutant.model)
    if report.ok:
        return "missed"
    origin, culprit = mutant.op.origin, report.culprit
    if culprit and culprit.place == origin.place:
        return "placed"
    return "among the merged" if culprit and str(origin) in culprit.merged_with else "not placed"


def outcomes(case: Path, count: int, seed: int) -> Iterator[tuple[Mutant, bool, str]]:
    """Each mutant, whether it is harmful, and what `validate` made of it."""
    source = case / json.loads((case / "case.json").read_text())["model"]
    for mutant in mutants(load(source), count, Random(f"{seed} {case.name}")):
        yield mutant, is_harmful(mutant.model, case), outcome_of(mutant, source)


@click.command(help=__doc__)
@click.argument("cases", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--each", default=5, show_default=True, help="Mutants of each case.")
@click.option("--seed", default=0, show_default=True)
def main(cases: tuple[Path, ...], each: int, seed: int) -> None:
    totals: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    for case in cases:
        for mutant, harmful, outcome in outcomes(case, each, seed):
            totals[harmful][outcome] += 1
            kind = "harmful" if harmful else "other"
            click.echo(f"{outcome:17}{kind:8}{mutant.fault:18}{mutant.op.origin}")
    for harmful, counts in totals.items():
        listed = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
        click.echo(f"{counts.total()} {'harmful' if harmful else 'other'} mutants: {listed}")


if __name__ == "__main__":
    main()
