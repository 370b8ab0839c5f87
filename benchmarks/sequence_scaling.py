"""Show that the sequence and recurrent ops are linear: 10 times the rows cost at most 15 times.

    python benchmarks/sequence_scaling.py                    # everything
    python benchmarks/sequence_scaling.py sequence_pool gru  # the workloads whose names start so

Each cell is the cost at 200,000 rows over that at 20,000, for the worse of two batches: even
lengths, and half the rows in one sequence.

Cold is CPU time on one thread, just after 64 MB of other data has been written. Warm is the run
after that. The smaller input then fits in the processor's cache and the larger does not, so even a
linear op can grow by more than 15. Memory is the inputs, plus how far one run raises the peak of a
fresh process. The sizes take turns, and each time is the best of at least 3.

It needs `fork`, and exits with 1 if cold time or memory grows more than 15 times.
"""

import multiprocessing
import resource
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import click
import numpy as np
import onnx

import paddleops
from measuring import RSS_UNIT, Array, interleaved, seconds, session

SIZES = (20_000, 200_000)
LIMIT = 15
WAYS = ("bare", "custom", "portable")
USUAL_LENGTH = 10
WIDTH = 32
VOCABULARY = 50
OTHER_TEXT = 4  # the length of the second text, where an op's cost is the product of two
ROUNDS, ROUNDS_SECONDS = 3, 0.15  # the least of each
CACHE_BYTES = 64 << 20  # more than a processor's caches hold


def even(rows: int) -> Array:
    return np.full(rows // USUAL_LENGTH, USUAL_LENGTH)


def skewed(rows: int) -> Array:
    """Half the rows are in one sequence: 1,000 times as long as the rest, and then 10,000."""
    return np.append(rows // 2, even(rows // 2))


def skewed_within_padding(rows: int) -> Array:
    """A padded batch is as large as its padding, so here `rows` counts that."""
    return np.append(1000, np.ones(rows // 1000, np.int64))


class Packed(NamedTuple):
    data: Array
    lengths: Array


def floats(*shape: int) -> Array:
    numbers = np.random.default_rng(0).random(shape, np.float32)
    numbers -= 0.5
    return numbers


def steps(lengths: Array, width: int = WIDTH) -> Packed:
    return Packed(floats(lengths.sum(), width), lengths)


def words(lengths: Array) -> Packed:
    return Packed(np.random.default_rng(0).integers(VOCABULARY, size=(lengths.sum(), 1)), lengths)


def short(lengths: Array) -> Array:
    return np.full_like(lengths, OTHER_TEXT)


def matrices(lengths: Array) -> dict[str, Packed]:
    """The long side is the width, along which the ops work."""
    sides = {"ROW": steps(short(lengths), 1), "COLUMN": steps(lengths, 1)}
    return {"X": steps(lengths * OTHER_TEXT, 1), **sides}


@dataclass(frozen=True)
class Workload:
    op: str
    feeds: Callable[[Array], dict[str, Any]]  # by slot; `X 2` is a second tensor in the slot `X`
    attrs: dict[str, Any] = field(default_factory=dict)
    weights: dict[str, Array] = field(default_factory=dict)
    output: str = "Out"
    skew: Callable[[int], Array] = skewed

    @property
    def name(self) -> str:
        return f"{self.op} {self.attrs.get('pooltype', '')}".strip()


POOLS = [{"pooltype": kind} for kind in ("SUM", "AVERAGE", "SQRT", "MAX", "FIRST", "LAST")]
WORKLOADS = [
    *(Workload("sequence_pool", lambda n: {"X": steps(n)}, pool) for pool in POOLS),
    *(
        Workload(
            "sequence_pool_grad",
            lambda n: {"X": steps(n), "Out@GRAD": floats(len(n), WIDTH)},
            pool,
            output="X@GRAD",
        )
        for pool in POOLS
    ),
    Workload("sequence_softmax", lambda n: {"X": steps(n, 1)}),
    Workload(
        "sequence_softmax_grad",
        lambda n: {slot: steps(n, 1) for slot in ("X", "Out", "Out@GRAD")},
        output="X@GRAD",
    ),
    Workload("sequence_concat", lambda n: {"X": steps(n), "X 2": steps(n[::-1])}),
    Workload(
        "sequence_conv",
        lambda n: {"X": steps(n)},
        {"contextLength": 3, "contextStart": -1},
        {"Filter": floats(3 * WIDTH, WIDTH)},
    ),
    Workload("sequence_enumerate", lambda n: {"X": words(n)}, {"win_size": 3}),
    Workload("sequence_erase", lambda n: {"X": words(n)}, {"tokens": [0, 7]}),
    Workload("sequence_expand", lambda n: {"X": steps(n), "Y": words(np.full_like(n, 2))}),
    Workload("sequence_expand_as", lambda n: {"X": floats(len(n), WIDTH), "Y": words(n)}),
    Workload("sequence_mask", lambda n: {"X": n}, output="Y", skew=skewed_within_padding),
    Workload(
        "sequence_pad",
        lambda n: {"X": steps(n)},
        weights={"PadValue": floats(1)},
        skew=skewed_within_padding,
    ),
    Workload(
        "sequence_unpad",
        lambda n: {"X": floats(len(n), n.max(), WIDTH), "Length": n},
        skew=skewed_within_padding,
    ),
    Workload("sequence_reshape", lambda n: {"X": steps(n)}, {"new_dim": WIDTH // 2}),
    Workload("sequence_reverse", lambda n: {"X": steps(n)}, output="Y"),
    Workload(
        "sequence_scatter",
        lambda n: {"X": floats(len(n), VOCABULARY), "Ids": words(n), "Updates": steps(n, 1)},
    ),
    Workload("sequence_slice", lambda n: {"X": steps(n), "Offset": n // 4, "Length": n // 2}),
    Workload("sequence_topk_avg_pooling", matrices, {"topks": [1, 3], "channel_num": 1}),
    Workload("ctc_align", lambda n: {"Input": words(n)}, output="Output"),
    Workload("edit_distance", lambda n: {"Hyps": words(n), "Refs": words(short(n))}),
    Workload("row_conv", lambda n: {"X": steps(n)}, weights={"Filter": floats(3, WIDTH)}),
    Workload("add_position_encoding", lambda n: {"X": steps(n)}),
    Workload(
        "fused_embedding_seq_pool",
        lambda n: {"Ids": words(n)},
        weights={"W": floats(VOCABULARY, WIDTH)},
    ),
    Workload(
        "match_matrix_tensor",
        lambda n: {"X": steps(n), "Y": steps(short(n))},
        weights={"W": floats(WIDTH, 1, WIDTH)},
    ),
    Workload("var_conv_2d", matrices, {"KernelH": 3, "KernelW": 3}, {"W": floats(1, 9)}),
    Workload(
        "gru",
        lambda n: {"Input": steps(n, 3 * WIDTH)},
        weights={"Weight": floats(WIDTH, 3 * WIDTH)},
        output="Hidden",
    ),
    Workload(
        "lstm",
        lambda n: {"Input": steps(n, 4 * WIDTH)},
        weights={"Weight": floats(WIDTH, 4 * WIDTH), "Bias": floats(1, 7 * WIDTH)},
        output="Hidden",
    ),
    Workload(
        "lstmp",
        lambda n: {"Input": steps(n, 4 * WIDTH)},
        weights={
            "Weight": floats(8, 4 * WIDTH),
            "ProjWeight": floats(WIDTH, 8),
            "Bias": floats(1, 7 * WIDTH),
        },
        output="Projection",
    ),
    Workload(
        "crf_decoding",
        lambda n: {"Emission": steps(n, 8)},
        weights={"Transition": floats(8 + 2, 8)},
        output="ViterbiPath",
    ),
]


def converted(workload: Workload, portable: bool) -> onnx.ModelProto:
    feeds, variables = workload.feeds(even(1000)), []
    for name, x in {**feeds, **workload.weights}.items():
        data, is_weight = x.data if isinstance(x, Packed) else x, name in workload.weights
        variables.append(
            {
                "name": name,
                "dtype": data.dtype.name,
                "shape": list(data.shape) if is_weight else _free(data.shape),
                "lod_level": int(isinstance(x, Packed)),
                "persistable": is_weight,
            }
        )
    inputs: dict[str, list[str]] = {}
    for name in [*feeds, *workload.weights]:
        inputs.setdefault(name.split()[0], []).append(name)
    op = {"type": workload.op, "inputs": inputs, "attrs": workload.attrs}
    program = {"vars": variables, "ops": [{**op, "outputs": {workload.output: "result"}}]}
    return paddleops.convert(program, params=workload.weights, portable=portable)


def _free(shape: tuple[int, ...]) -> list[int]:
    """Of a feed's sizes, only the width is fixed."""
    return [size if axis and axis == len(shape) - 1 else -1 for axis, size in enumerate(shape)]


def arrays(feeds: dict[str, Any], runner: Any) -> dict[str, Array]:
    flat = dict(feeds)
    for name, x in feeds.items():
        if isinstance(x, Packed):
            flat |= {name: x.data, f"{name}.lod0": np.append(0, np.cumsum(x.lengths))}
    return {value.name: flat[value.name] for value in runner.get_inputs()}


class Growth(NamedTuple):
    """The larger size's cost over the smaller's."""

    cold: float
    warm: float
    memory: float

    def __str__(self) -> str:
        return " / ".join(f"{ratio:.1f}" for ratio in self)


def worst(growths: Iterable[Growth]) -> Growth:
    return Growth(*map(max, zip(*growths, strict=True)))


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT


def measure(position: int, model: bytes, way: str, shape: Callable[[int], Array]) -> Growth:
    workload, runs, memory = WORKLOADS[position], [], []
    for rows in SIZES:
        runner = session(model, custom_ops=way == "custom")
        runner.run(None, arrays(workload.feeds(shape(1000)), runner))
        feeds = arrays(workload.feeds(shape(rows)), runner)
        runs.append(partial(runner.run, None, feeds))
        before = peak_memory()
        runs[-1]()
        memory.append(peak_memory() - before + sum(x.nbytes for x in feeds.values()))
    ballast = np.zeros(CACHE_BYTES, np.uint8)

    def cold_then_warm(run: Callable[[], object]) -> tuple[float, float]:
        np.add(ballast, 1, out=ballast)
        return seconds(run), seconds(run)

    sides = {"small": partial(cold_then_warm, runs[0]), "large": partial(cold_then_warm, runs[1])}
    samples = interleaved(sides, rounds=ROUNDS, at_least=ROUNDS_SECONDS)
    cold, warm = np.min(samples["large"], axis=0) / np.min(samples["small"], axis=0)
    return Growth(cold, warm, memory[1] / memory[0])


def in_fresh_process(*arguments: Any) -> Growth:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(measure, *arguments).result()


def growth_by_way(position: int) -> dict[str, Growth]:
    """A way whose graph is the bare one, and runs no Python, is left out."""
    workload = WORKLOADS[position]
    usual, portable = (converted(workload, is_portable) for is_portable in (False, True))
    models = {"bare": usual}
    if usual.functions:
        models["custom"] = usual
    if portable.graph.node != usual.graph.node:
        models["portable"] = portable
    return {
        way: worst(
            in_fresh_process(position, model.SerializeToString(), way, shape)
            for shape in (even, workload.skew)
        )
        for way, model in models.items()
    }


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    chosen = {i: w for i, w in enumerate(WORKLOADS) if w.name.startswith(names or "")}
    if not chosen:
        raise click.UsageError(f"the workloads are: {', '.join(w.name for w in WORKLOADS)}")
    growths: list[Growth] = []
    click.echo("| Cold / warm / memory | Bare session | Python custom ops | Portable |")
    click.echo("|---|---|---|---|")
    for position, workload in chosen.items():
        by_way = growth_by_way(position)
        growths += by_way.values()
        cells = " | ".join(str(by_way.get(way, "as bare")) for way in WAYS)
        click.echo(f"| `{workload.name}` | {cells} |")
    most = worst(growths)
    click.echo(f"\nThe largest are {most}.")
    if max(most.cold, most.memory) > LIMIT:
        sys.exit(f"10 times the rows took more than {LIMIT} times the cold time or memory.")


if __name__ == "__main__":
    main()
