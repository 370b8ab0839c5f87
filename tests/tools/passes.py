"""List a target's passes, skip some, and dump the model after each. See `--help`."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

import click
import onnx

from paddleops.converter.base.errors import Error, listed, require
from paddleops.converter.export.build import lower
from paddleops.converter.export.targets import target_for
from paddleops.converter.graph.rule import Rules
from paddleops.converter.graph.serialization import serialize
from paddleops.converter.graph.target import OPSET, Pass, Target
from paddleops.converter.loading import load
from paddleops.converter.passes.opsets import convert_opset
from paddleops.converter.passes.pipeline import run_pass


@click.command()
@click.argument("source", required=False)
@click.option("--opset", default=OPSET)
@click.option("--target")
@click.option("--portable", is_flag=True)
@click.option("--fp16", is_flag=True)
@click.option("--skip", multiple=True, metavar="NAME", help="Leave out a pass or a rule.")
@click.option("--dump", type=Path, metavar="FOLDER", help="Write the model after each pass.")
def main(source: str | None, skip: tuple[str, ...], dump: Path | None, **choices: Any) -> None:
    """List a target's passes and their rules, or run them on the model in SOURCE."""
    try:
        target = without(target_for(**choices), skip)
        if source:
            _trace(source, target, dump)
        else:
            for name, each in target.passes.items():
                click.echo("\n  ".join([name, *rule_names(each)]))
    except Error as error:
        raise click.ClickException(str(error)) from error


def rule_names(each: Pass) -> Iterator[str]:
    return (rule.name for rule in (each if isinstance(each, Rules) else ()))


def without(target: Target, names: Collection[str]) -> Target:
    """The target, less the passes and the single rules of these names."""
    known = {*target.passes, *(n for each in target.passes.values() for n in rule_names(each))}
    unknown = sorted(set(names) - known)
    require(not unknown, f"there is no pass or rule called {listed(unknown)}")

    def less(rules: Rules) -> Rules:
        return Rules(rule for rule in rules if rule.name not in names)

    passes = {
        name: less(each) if isinstance(each, Rules) else each
        for name, each in target.passes.items()
        if name not in names
    }
    return replace(target, passes=passes, workarounds=less(target.workarounds))


def _trace(source: str, target: Target, dump: Path | None) -> None:
    program, traced = load(source), None
    for number, name in enumerate(["lowering", *target.passes]):
        start = perf_counter()
        traced = run_pass(traced, target.passes[name]) if traced else lower(program, target)
        click.echo(f"{name:20}{len(traced.nodes):7} nodes{perf_counter() - start:8.3f} s")
        if dump:
            dump.mkdir(parents=True, exist_ok=True)
            model = serialize(traced if name in ("opset", "refusals") else convert_opset(traced))
            onnx.save(model.whole(), dump / f"{number}-{name}.onnx")


if __name__ == "__main__":
    main()
