"""Show that the sequence and recurrent ops are linear: 10 times the rows cost at most 15 times.

    python benchmarks/sequence_scaling.py                    # everything
    python benchmarks/sequence_scaling.py sequence_pool gru  # the workloads whose names start so

Time is CPU time on one thread, the best of several runs from a cold cache. Memory is the inputs,
plus how far a run raises the peak of a fresh process. It needs `fork`, and exits with 1 if a ratio
is over the limit.
"""

import multiprocessing
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import click
import numpy as np

import paddleops
from measuring import RSS_UNIT, Array, Cost, seconds, session

SIZES = (20_000, 200_000)
LIMIT = 15
WAYS = ("bare", "custom", "portable")
USUAL_LENGTH = 10
WIDTH = 32
VOCABULARY = 50
OTHER_TEXT = 4  # the length of the second text, where an op's cost is the product of two
REPEATS = 5
CACHE_BYTES = 64 << 20  # written before each run, or only the smaller size would start in the cache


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


def converted(workload: Workload, lengths: Array, way: str) -> bytes:
    feeds, variables = workload.feeds(lengths), []
    for name, x in {**feeds, **workload.weights}.items():
        data, is_weight = x.data if isinstance(x, Packed) else x, name in workload.weights
        variables.append(
            {
                "name": name,
                "dtype": data.dtype.name,
                "shape": list(data.shape) if is_weight else [-1, *data.shape[1:]],
                "lod_level": int(isinstance(x, Packed)),
                "persistable": is_weight,
            }
        )
    inputs: dict[str, list[str]] = {}
    for name in [*feeds, *workload.weights]:
        inputs.setdefault(name.split()[0], []).append(name)
    op = {"type": workload.op, "inputs": inputs, "attrs": workload.attrs}
    program = {"vars": variables, "ops": [{**op, "outputs": {workload.output: "result"}}]}
    model = paddleops.convert(program, params=workload.weights, portable=way == "portable")
    return model.SerializeToString()


def arrays(feeds: dict[str, Any], runner: Any) -> dict[str, Array]:
    flat = dict(feeds)
    for name, x in feeds.items():
        if isinstance(x, Packed):
            flat |= {name: x.data, f"{name}.lod0": np.append(0, np.cumsum(x.lengths))}
    return {value.name: flat[value.name] for value in runner.get_inputs()}


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT


def measure(position: int, way: str, shape: Callable[[int], Array], rows: int) -> Cost:
    workload = WORKLOADS[position]
    warm_up = shape(1000)
    runner = session(converted(workload, warm_up, way), custom_ops=way == "custom")
    runner.run(None, arrays(workload.feeds(warm_up), runner))
    feeds = arrays(workload.feeds(shape(rows)), runner)
    before = peak_memory()
    runner.run(None, feeds)
    memory = peak_memory() - before + sum(x.nbytes for x in feeds.values())
    ballast = np.zeros(CACHE_BYTES, np.uint8)
    return Cost(min(timed(runner, feeds, ballast) for _ in range(REPEATS)), memory)


def timed(runner: Any, feeds: dict[str, Array], ballast: Array) -> float:
    ballast += 1
    return seconds(lambda: runner.run(None, feeds))


def in_fresh_process(*arguments: Any) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(measure, *arguments).result()


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--way", "ways", type=click.Choice(WAYS), multiple=True, default=WAYS)
def main(names: tuple[str, ...], ways: tuple[str, ...]) -> None:
    chosen = {i: w for i, w in enumerate(WORKLOADS) if w.name.startswith(names or "")}
    if not chosen:
        raise click.UsageError(f"the workloads are: {', '.join(w.name for w in WORKLOADS)}")
    converted(WORKLOADS[0], even(1000), "bare")  # so that no child has the converter to import
    print(f"| Op | Way | Lengths | ms at {SIZES[1]:,} rows | Time ratio | MB | Memory ratio |")
    print("|---|---|---|---|---|---|---|")
    ratios = []
    for (position, workload), way in product(chosen.items(), ways):
        for label, shape in (("even", even), ("skewed", workload.skew)):
            small, large = (in_fresh_process(position, way, shape, rows) for rows in SIZES)
            slower, larger = large.seconds / small.seconds, large.memory / small.memory
            ratios += [slower, larger]
            print(
                f"| {workload.name} | {way} | {label} | {large.seconds * 1e3:.1f} | {slower:.1f} "
                f"| {large.memory / 1e6:.0f} | {larger:.1f} |",
                flush=True,
            )
    print(f"\nThe largest ratio is {max(ratios):.1f}, and the limit is {LIMIT}.")
    sys.exit(max(ratios) > LIMIT)


if __name__ == "__main__":
    main()
