"""Run the op tables, the recorded cases and the benchmark models on a GPU, in one go.

    cd tests && python -m tools.gpu_run [GROUP...] [-k TEXT] [--provider cpu] [--json FILE]

It prints failures, nodes that fell back to the CPU, and times. It needs no network and no Paddle.
The exit status is 1 if anything failed, or was not reached in time.
"""

import json
import os
import sys
import time
from collections import Counter, defaultdict
from dataclasses import asdict
from itertools import chain, zip_longest
from pathlib import Path

import click
import onnxruntime

import paddleops
from paddleops.converter.runtime.runner import Runner
from support.programs import MODELS
from tools.gpu_run import models
from tools.gpu_run.jobs import GROUPS, Settings, run_job
from tools.gpu_run.workers import run_in_workers

# Times are taken last, when nothing else uses the GPU. The checks may take this much of the budget.
SHARE_OF_CHECKS = 0.7
LONGEST_CHECK = 90
SHOWN_OF_A_KIND = 3


@click.command(help=__doc__)
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
@click.option("-k", "text", default="", help="Only the cases whose names hold this.")
@click.option("--provider", default="cuda", show_default=True)
@click.option("--workers", type=click.IntRange(1), default=min(os.cpu_count() or 1, 16))
@click.option("--budget", type=click.FloatRange(1), default=440, help="Seconds for everything.")
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path.home() / ".cache" / "paddleops-benchmarks",
    help="The folder in which the benchmarks keep their models.",
)
@click.option("--json", "file", type=click.File("w", lazy=False), help="Write every outcome here.")
def main(groups, text, provider, workers, budget, work, file):
    start, settings = time.monotonic(), Settings(provider, work)
    try:
        Runner(paddleops.convert(MODELS / "conv_maxout.json"), provider)
    except paddleops.Error as error:
        raise click.ClickException(str(error)) from error
    jobs = {
        group: [(group, name) for name in GROUPS[group].names(settings) if text in name]
        for group in groups or GROUPS
    }
    if not any(jobs.values()):
        raise click.UsageError(f"no case has {text!r} in its name")
    print(f"ONNX Runtime {onnxruntime.__version__}, {provider}, {workers} workers", flush=True)
    timed = jobs.pop("times", [])
    # In turns, so that every group has had a share if the time runs out.
    checks = [job for job in chain(*zip_longest(*jobs.values())) if job]
    checks_end = start + budget * (SHARE_OF_CHECKS if timed else 1)
    outcomes = run_in_workers(run_job, settings, checks, workers, checks_end, LONGEST_CHECK)
    outcomes |= run_in_workers(run_job, settings, timed, workers, start + budget, budget)

    if file:
        rows = [{"group": g, "name": name, **asdict(x)} for (g, name), x in outcomes.items()]
        json.dump(rows, file, indent=1)
    print_failures(outcomes)
    print_fallbacks(outcomes)
    print_times(outcomes)
    if timed and (missing := models.missing(work)):
        print(f"\nNot in {work}, so not run: {'; '.join(missing)}")
    print_totals(outcomes)
    print(f"It took {time.monotonic() - start:.0f} s.")
    sys.exit(any(outcome.status in ("failed", "not reached") for outcome in outcomes.values()))


def print_failures(outcomes):
    """Cases of one op tend to fail alike, so only the first few of each show their message."""
    by_kind = defaultdict(list)
    for (group, name), outcome in outcomes.items():
        if outcome.status == "failed":
            by_kind[group, name.partition("-")[0]].append((name, outcome.message))
    for (group, _), failures in by_kind.items():
        for number, (name, message) in enumerate(failures):
            detail = f": {' '.join(message.split())[:400]}" if number < SHOWN_OF_A_KIND else ""
            print(f"FAILED {group} {name}{detail}")


def print_fallbacks(outcomes):
    cases = defaultdict(list)
    for (_, name), outcome in outcomes.items():
        for node in outcome.fallbacks:
            cases[node].append(name)
    print("\nOn the CPU, shape arithmetic aside:" if cases else "\nNo node fell back to the CPU.")
    for node, names in sorted(cases.items()):
        print(f"  {node}: {len(names)}, such as {names[0]}")


def print_times(outcomes):
    for (_, name), outcome in outcomes.items():
        if outcome.times:
            print(
                f"{name}: {', '.join(f'{k} {1000 * t:.3g} ms' for k, t in outcome.times.items())}"
            )


def print_totals(outcomes):
    counts = defaultdict(Counter)
    for (group, _), outcome in outcomes.items():
        counts[group][outcome.status] += 1
    print()
    for group, statuses in counts.items():
        print(f"{group}: {', '.join(f'{count} {status}' for status, count in statuses.items())}")


if __name__ == "__main__":
    main()
