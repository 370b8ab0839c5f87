"""Ragged models, sequence ops and NMS, against Paddle itself."""

import os
import pickle
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import paddleops
from measuring import fastest, require_same, seconds, session
from paddleops.custom_ops.registration import IMPLEMENTATIONS
from peers import IN_PADDLE, ONE_THREAD, Peers
from ragged_cases import DETECTION, MODELS, POLYGONS, SEQUENCE_OPS, Case, Feeds
from rows import Ratio, row

PADDLES = {"1.8.5": "p18", "2.6.2": "p26"}
# Each side's turn lasts about this long, so that a short run finds its weights in the cache.
TURN_SECONDS = 0.02


@row("ragged", "Inference of ragged models", against="Paddle at its best setting", place=20)
def models(peers: Peers) -> Iterator[Ratio]:
    return _against_paddle(peers, MODELS, times_copies=True)


@row("sequence", "Sequence ops at 200,000 rows", against="the faster Paddle", place=30)
def sequence_ops(peers: Peers) -> Iterator[Ratio]:
    return _against_paddle(peers, SEQUENCE_OPS)


@row(
    "custom",
    "Sequence ops as Python custom ops",
    against="their NumPy code alone",
    place=40,
    is_published=False,
)
def custom_ops(peers: Peers) -> Iterator[Ratio]:
    for case in SEQUENCE_OPS:
        model, feeds = paddleops.convert(case.model.folder(peers)), _feeds(case)
        ours = _runner(model, feeds, custom_ops=True)
        (function,) = model.functions
        direct = partial(IMPLEMENTATIONS[function.name.split("_")[0]], *case.model.operands(feeds))
        require_same([ours()[0].ravel()], [direct().ravel()], case.title)
        count = _runs_per_turn(ours)
        sides = {"ours": partial(_best, ours, count), "direct": partial(_best, direct, count)}
        times = fastest(sides)
        yield Ratio(case.title, times["ours"], times["direct"])


@row("nms", "NMS and proposals", against="the faster Paddle", place=50)
def detection(peers: Peers) -> Iterator[Ratio]:
    return _against_paddle(peers, DETECTION)


@row("polygons", "NMS of 20,000 rotated boxes", against="the faster Paddle", place=55)
def polygons(peers: Peers) -> Iterator[Ratio]:
    return _against_paddle(peers, POLYGONS)


def _against_paddle(
    peers: Peers, cases: Iterable[Case], times_copies: bool = False
) -> Iterator[Ratio]:
    """A whole model is timed from arrays to arrays. For one op, Paddle's copies would swamp it."""
    with ExitStack() as stack:
        paddles: dict[str, Callable[[Any], Any]] = {}
        for case in cases:
            folder, feeds, releases = case.model.folder(peers), _feeds(case), case.model.releases
            ours = _runner(paddleops.convert(folder), feeds)
            # As bytes, since the environments' NumPys cannot read one another's pickles.
            packed = {name: (x.tobytes(), x.shape, x.dtype.name) for name, x in feeds.items()}
            for release in releases:
                if release not in paddles:
                    paddles[release] = stack.enter_context(_paddle(peers.program(PADDLES[release])))
                outputs = paddles[release]((str(folder), packed, times_copies))
                theirs = [np.frombuffer(x, dtype).reshape(shape) for x, shape, dtype in outputs]
                require_same(ours(), theirs, f"{case.title}, against Paddle {release}")
            count = _runs_per_turn(ours)
            sides = {release: partial(paddles[release], count) for release in releases}
            times = fastest({"ours": partial(_best, ours, count), **sides})
            peer = min(releases, key=times.__getitem__)
            yield Ratio(case.title, times["ours"], times[peer], peer=peer)


@contextmanager
def _paddle(python: Path) -> Iterator[Callable[[Any], Any]]:
    """A function that puts a request to `time_ragged.py`, and gives its answer."""
    command, variables = [python, IN_PADDLE / "time_ragged.py"], os.environ | ONE_THREAD
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables
    ) as child:

        def ask(request: Any) -> Any:
            assert child.stdin and child.stdout
            pickle.dump(request, child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)

        yield ask


def _feeds(case: Case) -> Feeds:
    return case.feeds(np.random.default_rng(0))


def _runner(model: Any, feeds: Feeds, *, custom_ops: bool = False) -> Callable[[], Any]:
    runner = session(model.SerializeToString(), custom_ops=custom_ops)
    names = [value.name for value in runner.get_outputs() if ".lod" not in value.name]
    return partial(runner.run, names, {x.name: feeds[x.name] for x in runner.get_inputs()})


def _runs_per_turn(call: Callable[[], object]) -> int:
    return 1 + int(TURN_SECONDS / seconds(call))


def _best(call: Callable[[], object], count: int) -> float:
    return min(seconds(call) for _ in range(count))
