"""A program that grows one op at a time.

A step proposes ops at random, and the reference computes them at once for each set of feeds. What
it refuses is dropped, so steps need not know each op's rules.
"""

import random
from dataclasses import dataclass

import numpy as np

import paddleops
from paddleops.converter.loading import load
from paddleops.converter.program.ir import lod_name
from paddleops.converter.reference import evaluate
from support.harness import Tensor, flat_feeds
from support.programs import step, var

RUNS = 2
DTYPE_CODES = {"bool": 0, "int32": 2, "int64": 3, "float32": 5, "float64": 6}
LARGEST_VALUE = 500
LARGEST_SIZE = 4000


class Misfit(Exception):
    """The step does not apply to the tensors that it drew."""


def need(condition):
    if not condition:
        raise Misfit


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    runs: tuple[Tensor, ...]
    is_exact: bool = True  # free of rounding, and so safe to compare, sort or truncate

    @property
    def dtype(self):
        return self.runs[0].data.dtype.name

    @property
    def rank(self):
        return self.runs[0].data.ndim

    @property
    def lod_level(self):
        return len(self.runs[0].lod)

    @property
    def sizes(self):
        """For each axis, its size in each run."""
        return list(zip(*(run.data.shape for run in self.runs), strict=True))

    def size(self, axis):
        """The size of an axis that is the same in every run."""
        need(-self.rank <= axis < self.rank and len(set(self.sizes[axis])) == 1)
        return self.sizes[axis][0]


def floating(x):
    return x.dtype.startswith("float")


def numeric(x):
    return x.dtype != "bool"


def exact(x):
    return x.is_exact and numeric(x)


def has_axes(x):
    return x.rank > 0


class Chain:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.feeds, self.weights, self.ops, self.tensors = [], [], [], []
        self.free_axes = {}  # of each feed, whether its size varies or not
        self.also_fetched = set()
        self._count = 0

    def pick(self, *options):
        need(options)
        return self.random.choice(options)

    def between(self, low, high):
        return self.pick(*range(low, high + 1))

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def axis(self, x):
        return self.between(-x.rank, x.rank - 1)

    def axes(self, x):
        return sorted(self.random.sample(range(x.rank), self.between(1, x.rank)))

    def tensor(self, *conditions):
        """An earlier result, most often the latest that fits."""
        fitting = [x for x in self.tensors if all(fits(x) for fits in conditions)]
        return fitting[-1] if fitting and self.chance(0.75) else self.pick(*fitting)

    def any_feed(self):
        sizes = [self.any_size() for _ in range(self.pick(1, 2, 2, 3, 3, 4, 4, 4))]
        return self.feed(sizes, self.pick(*["float32"] * 6, "float64", "int64", "int32"))

    def any_size(self):
        size = self.pick(1, 2, 2, 3, 4, 4, 6)
        return (size, self.pick(0, 1, 2, 3, 4, 5, 6, 8)) if self.chance(0.35) else (size,) * RUNS

    def values(self, shape, dtype, low=-8, high=8):
        """Small integers, or quarters: their sums and products are exact."""
        whole = np.asarray(self.numbers.integers(low, high + 1, shape))
        return np.asarray(whole / 4 if dtype.startswith("float") else whole).astype(dtype)

    def feed(self, sizes, dtype, lods=((),) * RUNS, **limits):
        runs = tuple(
            Tensor(self.values([size[run] for size in sizes], dtype, **limits), lod)
            for run, lod in enumerate(lods)
        )
        x = Variable(self._name("x"), runs)
        self.feeds.append(x)
        # A reshape keeps LoD only where the rows are known to stay, which takes known widths.
        needless = 0 if x.lod_level else 0.15
        self.free_axes[x] = [len(set(size)) > 1 or self.chance(needless) for size in sizes]
        return x

    def constant(self, values, dtype):
        x = Variable(self._name("w"), (Tensor(np.asarray(values, dtype)),) * RUNS)
        self.weights.append(x)
        return x

    def weight(self, shape, dtype, **limits):
        need(0 not in shape)
        return self.constant(self.values(shape, dtype, **limits), dtype)

    def attempt(self, propose):
        """Add all of a step's ops, or none."""
        lists = (self.feeds, self.weights, self.ops, self.tensors)
        lengths = list(map(len, lists))
        try:
            propose(self)
        except Misfit:
            for items, length in zip(lists, lengths, strict=True):
                del items[length:]
            raise

    def add(self, op_type, /, *, outputs=("Out",), rounds=False, **given):
        """Append an op, and give its first result. Variables are slots, and the rest attributes."""
        slots = {slot: _listed(x) for slot, x in given.items() if _is_slot(x)}
        operands = list({x: None for variables in slots.values() for x in variables})
        names, named = [self._name(op_type) for _ in outputs], {}
        for slot, name in zip(outputs, names, strict=True):
            named.setdefault(slot, []).append(name)
        inputs = {slot: [x.name for x in variables] for slot, variables in slots.items()}
        op = step(op_type, inputs, named, **{k: v for k, v in given.items() if k not in slots})
        computed = _computed(op, operands)
        is_exact = not rounds and all(x.is_exact for x in operands)
        results = [_result(name, computed, is_exact) for name in names]
        self.ops.append(op)
        self.tensors += results
        self.also_fetched.update(name for name in names if self.chance(0.12))
        return results[0]

    def program(self, is_dynamic=True):
        """The content of a program.json. With fixed sizes, it takes only the first run's feeds."""
        feeds = [_declared(x, self.free_axes[x] if is_dynamic else ()) for x in self.feeds]
        weights = [{**_declared(x), "value": x.runs[0].data.tolist()} for x in self.weights]
        read = {name for op in self.ops for names in op["inputs"].values() for name in names}
        written = [name for op in self.ops for names in op["outputs"].values() for name in names]
        fetch = [name for name in written if name not in read or name in self.also_fetched]
        return {"vars": feeds + weights, "ops": self.ops, "fetch": fetch}

    @property
    def runs(self):
        return _feeds(self.feeds)

    def _name(self, stem):
        self._count += 1
        return f"{stem}_{self._count}"


def _listed(given):
    return given if isinstance(given, list) else [given]


def _is_slot(given):
    return any(isinstance(item, Variable) for item in _listed(given))


def _declared(x, free_axes=()):
    shape = list(x.runs[0].data.shape)
    for axis, is_free in enumerate(free_axes):
        shape[axis] = -1 if is_free or (axis == 0 and x.lod_level) else shape[axis]
    return var(x.name, shape, x.dtype, lod_level=x.lod_level)


def _feeds(variables):
    return [flat_feeds({x.name: x.runs[run] for x in variables}) for run in range(RUNS)]


def _computed(op, operands):
    try:
        program = load({"vars": [_declared(x, [True] * x.rank) for x in operands], "ops": [op]})
        return [evaluate(program, feeds) for feeds in _feeds(operands)]
    except paddleops.Error as error:
        raise Misfit from error


def _result(name, computed, is_exact):
    runs = []
    for results in computed:
        data = results[name]
        need(data.size <= LARGEST_SIZE and data.ndim <= 5 and np.all(abs(data) <= LARGEST_VALUE))
        lod = tuple(results[key] for level in (0, 1) if (key := lod_name(name, level)) in results)
        need(not lod or (data.ndim and lod[-1][-1] == len(data)))
        is_exact &= not np.any(data.astype(np.float64) * 64 % 1)
        runs.append(Tensor(data, lod))
    need(len({(run.data.ndim, len(run.lod)) for run in runs}) == 1)
    need(runs[0].data.size or runs[1].data.size)
    return Variable(name, tuple(runs), is_exact)
