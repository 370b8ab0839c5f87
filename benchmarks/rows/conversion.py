"""The whole process of converting: its time, its peak memory, and how both grow."""

import json
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import paddleops
from dense_models import MODELS, OURS, PADDLE2ONNX, conversion
from measuring import Cost, fastest, interleaved, process_cost, seconds
from peers import Peers
from rows import Ratio, row


@row("conversion-time", "Conversion time", against="the faster Paddle2ONNX", place=60)
def conversion_time(peers: Peers) -> Iterator[Ratio]:
    for name in MODELS:
        peer, ours, theirs = _against_the_faster(peers, name)
        yield Ratio(name, ours.seconds, theirs.seconds, peer=peer)


@row("conversion-memory", "Conversion memory", against="the faster Paddle2ONNX", place=61)
def conversion_memory(peers: Peers) -> Iterator[Ratio]:
    for name in MODELS:
        peer, ours, theirs = _against_the_faster(peers, name)
        yield Ratio(name, ours.memory, theirs.memory, "bytes", peer)


@cache
def _against_the_faster(peers: Peers, name: str) -> tuple[str, Cost, Cost]:
    source = MODELS[name].folder(peers)
    with TemporaryDirectory() as folder:
        commands = {
            side: conversion(peers, side, source, Path(folder, f"{side}.onnx"))
            for side in (OURS, *PADDLE2ONNX)
        }
        sides = {side: partial(process_cost, *command) for side, command in commands.items()}
        best = {side: min(costs) for side, costs in interleaved(sides, rounds=3).items()}
    peer = min(PADDLE2ONNX, key=best.__getitem__)
    return peer, best[OURS], best[peer]


@row(
    "conversion-scaling",
    "Conversion of 10 times as much",
    against="itself",
    place=70,
    is_published=False,
)
def conversion_scaling(peers: Peers) -> Iterator[Ratio]:
    sizes = {
        "5,000 ops against 500": [(125, 8), (1250, 8)],
        "Weights of 380 MB against 38 MB": [(16, 256), (16, 810)],
    }
    for workload, shapes in sizes.items():
        with TemporaryDirectory() as folder:
            small, large = (_residual_net(Path(folder), *shape) for shape in shapes)
            timers = {
                name: partial(seconds, partial(paddleops.convert, path, Path(folder, "model.onnx")))
                for name, path in {"small": small, "large": large}.items()
            }
            times = fastest(timers, rounds=3)
        yield Ratio(workload, times["large"], times["small"])


def _residual_net(folder: Path, blocks: int, width: int) -> Path:
    """Four ops a block, with weights of their own."""
    rng, weights, ops = np.random.default_rng(0), {}, []
    for i in range(blocks):
        statistics = {slot: f"{slot}{i}" for slot in ("Scale", "Bias", "Mean", "Variance")}
        weights |= {name: rng.random(width, np.float32) + 0.5 for name in statistics.values()}
        weights[f"w{i}"] = rng.random((width, width, 3, 3), np.float32)
        steps = [
            ("conv2d", {"Input": f"x{i}", "Filter": f"w{i}"}, {"Output": f"c{i}"}),
            ("batch_norm", {"X": f"c{i}", **statistics}, {"Y": f"n{i}"}),
            ("relu", {"X": f"n{i}"}, {"Out": f"r{i}"}),
            ("elementwise_add", {"X": f"r{i}", "Y": f"x{i}"}, {"Out": f"x{i + 1}"}),
        ]
        attributes = {"conv2d": {"paddings": [1, 1]}, "batch_norm": {"is_test": True}}
        ops += [
            {"type": kind, "inputs": inputs, "outputs": outputs, "attrs": attributes.get(kind, {})}
            for kind, inputs, outputs in steps
        ]
    variables = [{"name": "x0", "dtype": "float32", "shape": [-1, width, -1, -1]}]
    variables += [
        {"name": name, "dtype": "float32", "shape": array.shape, "persistable": True}
        for name, array in weights.items()
    ]
    path = folder / f"{blocks}x{width}.json"
    np.savez(path.with_suffix(".npz"), **weights)
    path.write_text(json.dumps({"vars": variables, "ops": ops, "params": f"{path.stem}.npz"}))
    return path
