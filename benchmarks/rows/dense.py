"""Our files of dense models against Paddle2ONNX's, in the same ONNX Runtime."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import onnx
from onnxruntime.capi.onnxruntime_pybind11_state import Fail

from dense_models import MODELS, OURS, PADDLE2ONNX, conversion
from measuring import Array, interleaved, median_round, require_same, seconds, session
from peers import Peers, run
from rows import Ratio, row

THREADS = {1: "1 thread", 2: "2 threads"}


@row("dense", "Inference of dense models", against="the faster Paddle2ONNX file", place=10)
def dense(peers: Peers) -> Iterator[Ratio]:
    for name, model in MODELS.items():
        for threads, label in THREADS.items():
            feeds = model.feeds()
            sessions = _agreeing(_files(peers, name), feeds, threads)
            runs = {side: partial(runner.run, None, feeds) for side, runner in sessions.items()}
            timers = {side: partial(seconds, call, threads) for side, call in runs.items()}
            times = interleaved(timers, rounds=31, at_least=10)
            against_each = [
                Ratio(f"{name}, {label}", *median_round(times[OURS], times[peer]), peer=peer)
                for peer in times.keys() - {OURS}
            ]
            yield max(against_each, key=lambda candidate: candidate.value)


@row(
    "nodes",
    "Nodes in the file",
    against="the smaller Paddle2ONNX file",
    place=15,
    is_published=False,
)
def nodes(peers: Peers) -> Iterator[Ratio]:
    for name in MODELS:
        counts = {side: _count(onnx.load(path).graph) for side, path in _files(peers, name).items()}
        peer = min(PADDLE2ONNX, key=counts.__getitem__)
        yield Ratio(name, counts[OURS], counts[peer], "count", peer)


def _count(graph: onnx.GraphProto) -> int:
    """Without the nodes that any optimiser removes."""
    bodies = [a.g for node in graph.node for a in node.attribute if a.HasField("g")]
    own = sum(node.op_type not in ("Constant", "Identity") for node in graph.node)
    return own + sum(map(_count, bodies))


@cache
def _files(peers: Peers, name: str) -> dict[str, Path]:
    """The peers' files are kept between runs. Ours is made afresh."""
    source = MODELS[name].folder(peers)

    def convert(converter: str, folder: Path) -> None:
        run(*conversion(peers, converter, source, folder / f"{converter}.onnx"))

    folder = peers.cached(
        f"{source.name}.converted", lambda new: [convert(peer, new) for peer in PADDLE2ONNX]
    )
    convert(OURS, folder)
    return {converter: folder / f"{converter}.onnx" for converter in (OURS, *PADDLE2ONNX)}


def _agreeing(files: dict[str, Path], feeds: dict[str, Array], threads: int) -> dict[str, Any]:
    """A session of each file that loads. All must give the same outputs."""
    sessions = {OURS: session(files[OURS], threads)}
    ours = sessions[OURS].run(None, feeds)
    for peer in PADDLE2ONNX:
        try:
            sessions[peer] = session(files[peer], threads)
        except Fail:
            print(f"  ONNX Runtime cannot load the file of {peer}")
            continue
        theirs = sessions[peer].run(None, feeds)
        require_same(list(map(_in_order, ours)), list(map(_in_order, theirs)), peer)
    return sessions


def _in_order(output: Array) -> Array:
    """Detections by class and then score: Paddle2ONNX does not keep Paddle's order."""
    is_detections = output.shape[1:] == (6,)
    return output[(output[:, 0] - output[:, 1]).argsort()] if is_detections else output
