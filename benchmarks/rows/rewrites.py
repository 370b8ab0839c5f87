"""What the exact rewrites gain, in ONNX Runtime and in OpenVINO."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import paddleops
from baseline import COMMIT, baseline_file
from dense_models import MODELS
from measuring import Array, interleaved, median_round, require_same, seconds, session
from peers import Peers
from rows import Ratio, row
from rows.dense import THREADS

DETECTOR, RECOGNISER = "PP-OCRv4 detector", "PP-OCRv4 recogniser"
Run = Callable[[], Sequence[Array]]


@row("rewrites", "Exact rewrites", against=f"commit {COMMIT}", place=11, is_published=False)
def rewrites(peers: Peers) -> Iterator[Ratio]:
    source, feeds = MODELS[DETECTOR].folder(peers), MODELS[DETECTOR].feeds()
    files = paddleops.convert(source).SerializeToString(), baseline_file(peers, source)
    for threads, label in THREADS.items():
        ours, theirs = (partial(session(file, threads).run, None, feeds) for file in files)
        yield _compare(f"{DETECTOR}, {label}", ours, theirs, threads)


@row("openvino", "Portable files in OpenVINO", against="OpenVINO on Paddle's files", place=12)
def in_openvino(peers: Peers) -> Iterator[Ratio]:
    for name in (DETECTOR, RECOGNISER):
        source, feeds = MODELS[name].folder(peers), MODELS[name].feeds()
        shapes = {key: list(array.shape) for key, array in feeds.items()}
        portable = paddleops.convert(source, portable=True, input_shapes=shapes)
        files = portable.SerializeToString(), source / "inference.pdmodel"
        for threads, label in THREADS.items():
            ours, theirs = (_compile(file, feeds, threads) for file in files)
            yield _compare(f"{name}, {label}", ours, theirs, threads)


def _compile(file: Path | bytes, feeds: Mapping[str, Array], threads: int) -> Run:
    import openvino  # only this row needs it

    core = openvino.Core()
    model = core.read_model(file)
    model.reshape({name: list(array.shape) for name, array in feeds.items()})
    settings = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32"}
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return lambda: request.infer(dict(feeds)).to_tuple()


def _compare(workload: str, ours: Run, theirs: Run, threads: int) -> Ratio:
    require_same(ours(), theirs(), workload)
    sides = {"ours": partial(seconds, ours, threads), "theirs": partial(seconds, theirs, threads)}
    times = interleaved(sides, rounds=31)
    return Ratio(workload, *median_round(times["ours"], times["theirs"]))
