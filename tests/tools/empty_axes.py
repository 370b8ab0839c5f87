"""Run every op's first and last case with each axis empty in turn. Only a dead process is a fault.

    cd tests && python -m tools.empty_axes [FIRST [STEP]]

Each case's number and each run's shapes are printed before it, so the last line names a culprit.
"""

import contextlib
import sys
from dataclasses import replace

import numpy as np

import paddleops
from paddleops.converter.export.build import build
from paddleops.converter.export.targets import target_for
from paddleops.converter.program.ir import Feed, lod_name
from support.harness import run, session, table_cases


def with_free_axes(program, axes):
    def freed(feed):
        shape = [-1 if axis in axes else size for axis, size in enumerate(feed.shape)]
        return Feed.declared(feed.name, feed.dtype, shape, feed.lod_level)

    return replace(program, feeds=tuple(map(freed, program.feeds)))


def models_of(case):
    """With the batch free, with the axes of a picture too, and with all. Each takes other paths."""
    fixed, models = case.program(False), {}
    rank = max((len(feed.shape) for feed in fixed.feeds), default=0)
    choices = [{0}, set(range(rank))]
    choices += [{0, *range(2, rank)}, set(range(rank - 1))] if rank > 2 else []
    for axes in choices:
        for portable in (False, True):
            with contextlib.suppress(paddleops.Error):
                model = build(with_free_axes(fixed, axes), target_for(portable=portable)).whole()
                models[model.SerializeToString()] = model
    return models.values()


def groups_of_axes(shapes):
    """Each axis alone, then with those that may have to agree with it: by size, and by position."""
    axes = [(name, axis) for name, shape in shapes.items() for axis in range(len(shape))]
    for name, axis in axes:
        size = shapes[name][axis]
        yield ((name, axis),)
        yield tuple((n, a) for n, a in axes if shapes[n][a] == size)
        yield tuple((n, a) for n, a in axes if a == axis)


def emptied(case):
    declared = {feed.name: feed for feed in case.program(True).feeds}
    shapes = {name: np.shape(case.feeds[name]) for name in declared}
    for group in dict.fromkeys(groups_of_axes(shapes)):
        feeds = dict(case.feeds)
        for name, axis in group:
            feeds[name] = np.take(feeds[name], np.arange(0), axis)
            if axis == 0 and declared[name].lod_level:
                last = lod_name(name, declared[name].lod_level - 1)
                feeds[last] = np.zeros_like(feeds[last])
        yield feeds


def main(first=0, step=1):
    cases = [(name, case) for name, case in table_cases().items() if not case.refused]
    lasts = {case.name: name for name, case in cases}
    firsts = {case.name: name for name, case in reversed(cases)}
    cases = [(name, case) for name, case in cases if name in (firsts[case.name], lasts[case.name])]
    for number, (name, case) in list(enumerate(cases))[first::step]:
        for model in models_of(case):
            print(number, name, "loading", flush=True)
            runner = session(model)
            for feeds in emptied(case):
                print(number, name, [np.shape(x) for x in feeds.values()], flush=True)
                with contextlib.suppress(Exception):
                    run(runner, feeds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
