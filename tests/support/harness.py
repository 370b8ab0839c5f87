"""Cases for the op tables in `cases/`, and the one check that runs them.

    case("maxout", X=floats(2, 4, 3, 3), groups=2)            # a 1.x/2.x spelling
    canonical("maxout", floats(2, 4, 3, 3), groups=2)         # as Paddle 3 saves it
    case("sequence_softmax", X=ragged([0.0, 0.0], [0, 2]), want=[0.5, 0.5])
    case("maxout", X=floats(2, 4, 3, 3), groups=3, refused="not divisible")

An array or a `ragged` is a feed, a `weight` is a constant, and a list of them fills a variadic
slot. Each case runs with fixed and with dynamic shapes, in every way that a model can run, against
the reference. `want` holds hand-worked results: one, or a tuple of them. `refused` is a pattern for
the converter's message, and the reference must refuse too.
"""

import runpy
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import paddleops
from paddleops.converter import fluid
from paddleops.converter.base.errors import InternalError
from paddleops.converter.export.build import build
from paddleops.converter.export.targets import PORTABLE
from paddleops.converter.formats.saved import SavedBlock, SavedOp, SavedProgram
from paddleops.converter.loading import load
from paddleops.converter.normalize import normalize
from paddleops.converter.program.ir import Feed, Op, Origin, Program, Var, Weight, lod_name
from paddleops.converter.reference import evaluate
from paddleops.converter.runtime.providers import provider_named
from support.case_ids import case_id, current_row

TABLES = Path(__file__).parent.with_name("cases")
RUNTIME = tuple(map(int, onnxruntime.__version__.split(".")[:2]))
MODES = ("plain", "custom", "portable")
TOLERANCES = {"float16": 2e-3, "bfloat16": 2e-2, "float32": 2e-5, "float64": 1e-11}
TOLERANCES |= {"complex64": TOLERANCES["float32"], "complex128": TOLERANCES["float64"]}


@dataclass(frozen=True)
class Tensor:
    data: np.ndarray
    lod: tuple = ()
    is_weight: bool = False


def array(values, dtype=None):
    """Python floats become float32, and ints int64."""
    result = np.asarray(values, dtype)
    is_typed = dtype is not None or isinstance(values, np.ndarray | np.generic)
    return result.astype(np.float32) if result.dtype == np.float64 and not is_typed else result


def ragged(values, *lod):
    return Tensor(array(values), tuple(np.array(level, np.int64) for level in lod))


def weight(values, dtype=None):
    return Tensor(array(values, dtype), is_weight=True)


def _generator(*key):
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


def floats(*shape, low=-2.0, high=2.0, dtype="float32", seed=0):
    """The same arguments give the same numbers: vary `seed` for a second operand."""
    return np.asarray(_generator(shape, seed).uniform(low, high, shape)).astype(dtype)


def ints(*shape, low=0, high=10, dtype="int64", seed=0):
    return np.asarray(_generator(shape, seed).integers(low, high, shape)).astype(dtype)


@dataclass
class Case:
    name: str
    program: Callable[[bool], Program]  # given whether shapes are dynamic
    feeds: dict
    want: object = None
    refused: str | None = None
    given: object = None  # what the program is made from, for the case's id
    first_runtime: tuple = ()
    row: str | None = field(default_factory=current_row)


@dataclass
class _Operands:
    """Collects the tensors among an op's arguments."""

    dynamic_axes: object
    tensors: dict = field(default_factory=dict)

    def var(self, given):
        if isinstance(given, list) and any(map(_is_tensor, given)):
            return [self.var(item) for item in given]
        if not _is_tensor(given):
            return given
        name = f"in{len(self.tensors)}"
        self.tensors[name] = given if isinstance(given, Tensor) else Tensor(np.asarray(given))
        return Var(name)

    def declared(self, is_dynamic):
        return tuple(
            Feed.declared(name, x.data.dtype, self._shape(x, is_dynamic), len(x.lod))
            for name, x in self.tensors.items()
            if not x.is_weight
        )

    def _shape(self, x, is_dynamic):
        axes = range(x.data.ndim) if self.dynamic_axes == "all" else self.dynamic_axes
        return [-1 if is_dynamic and i in axes else size for i, size in enumerate(x.data.shape)]

    @property
    def weights(self):
        return {name: Weight.of(x.data) for name, x in self.tensors.items() if x.is_weight}

    @property
    def feeds(self):
        return flat_feeds({name: x for name, x in self.tensors.items() if not x.is_weight})


def _is_tensor(given):
    return isinstance(given, Tensor | np.ndarray | np.generic)


def flat_feeds(tensors):
    feeds = {}
    for name, x in tensors.items():
        feeds[name] = x.data if isinstance(x, Tensor) else x
        feeds |= {lod_name(name, k): level for k, level in enumerate(getattr(x, "lod", ()))}
    return feeds


def case(op_type, /, *, fetch=None, release=(2, 6), dynamic=(0,), want=None, refused=None, **given):
    """One op in its 1.x/2.x spelling. Tensors are its slots, and the rest its attributes.

    fetch: {slot: count} of the outputs to check, by default one of each.
    dynamic: the axes of every feed that are left free in the dynamic run, or "all".
    """
    operands = _Operands(dynamic)
    inputs, attrs = {}, {}
    for name, value in given.items():
        variables = operands.var(value)
        variables = variables if isinstance(variables, list) else [variables]
        if variables and isinstance(variables[0], Var):
            inputs[name.replace("_GRAD", "@GRAD")] = [var.name for var in variables]
        else:
            attrs[name] = value
    outputs = fetch and {slot: [f"{slot}{i}" for i in range(n)] for slot, n in fetch.items()}
    block = SavedBlock([SavedOp(op_type, inputs, outputs, attrs, "op 0")])

    def program(is_dynamic):
        feeds = operands.declared(is_dynamic)
        saved = SavedProgram(
            "case", "ProgramDesc", release, feeds, operands.weights, block, None, ()
        )
        return normalize(fluid.translate(saved))

    return Case(op_type, program, operands.feeds, want, refused, (given, fetch, release, dynamic))


def canonical(
    op_type, /, *args, fetch=(1,), release=(3, 3), dynamic=(0,), want=None, refused=None, **attrs
):
    """One op as Paddle 3 has it. `fetch` counts the tensors to check of each result."""
    operands = _Operands(dynamic)
    results = tuple(tuple(Var(f"out{k}_{i}") for i in range(n)) for k, n in enumerate(fetch))
    kwargs = {name: operands.var(value) for name, value in attrs.items()}
    op = Op(op_type, tuple(map(operands.var, args)), kwargs, results, Origin("op 0", op_type))
    fetches = tuple((var.name, var) for var in op.writes)

    def program(is_dynamic):
        feeds = operands.declared(is_dynamic)
        return normalize(Program("case", "PIR", release, feeds, operands.weights, (op,), fetches))

    given = (args, attrs, fetch, release, dynamic)
    return Case(op_type, program, operands.feeds, want, refused, given)


def whole(name, source, feeds, *, want=None, refused=None):
    """A program of several ops: anything that `paddleops.convert` takes."""
    return Case(name, lambda is_dynamic: load(source), flat_feeds(feeds), want, refused, source)


def from_runtime(version, case):
    """A case that ONNX Runtime itself gets wrong, or dies of, before that version."""
    return replace(case, first_runtime=version)


class ByConverter(str):
    """The pattern of a refusal that the reference does not share: `refused=ByConverter("...")`."""


@cache
def tables():
    """The globals of each file in `cases/`, by a name like `nn.pooling`."""
    return {
        ".".join(path.relative_to(TABLES).with_suffix("").parts): runpy.run_path(str(path))
        for path in sorted(TABLES.rglob("*.py"))
    }


@cache
def table_cases():
    """Every row of the tables, by its id."""
    cases = {}
    for table_name, table in tables().items():
        for case in table["CASES"]:
            name = case_id(table_name, case)
            while name in cases:  # they differ only in what they want, or in late digits
                name += "+"
            cases[name] = case
    return cases


def session(model, mode="plain", threads=1, provider="cpu"):
    options = onnxruntime.SessionOptions()
    if mode == "custom":
        # Without the bodies, only the Python custom ops can serve.
        model = onnx.ModelProto.FromString(model.SerializeToString())
        del model.functions[:]
        options = paddleops.session_options()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads
    runner = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=[provider_named(provider)]
    )
    assert runner.get_providers()[0] == provider_named(provider)[0]
    return runner


def run(runner, feeds):
    needed = {value.name: feeds[value.name] for value in runner.get_inputs()}
    names = [value.name for value in runner.get_outputs()]
    return dict(zip(names, runner.run(None, needed), strict=True))


def assert_close(got, want, what=""):
    assert (got.dtype, got.shape) == (want.dtype, want.shape), what
    if tolerance := TOLERANCES.get(want.dtype.name):
        wide = np.complex128 if want.dtype.kind == "c" else np.float64
        np.testing.assert_allclose(
            got.astype(wide), want.astype(wide), rtol=tolerance, atol=tolerance, err_msg=what
        )
    else:
        np.testing.assert_array_equal(got, want, err_msg=what)


def ways_to_run(default, portable):
    """The model for each of the MODES, without those that would only repeat the plain run."""
    models = {"plain": default}
    if default.functions:
        models["custom"] = default
    if portable != default:
        models["portable"] = portable
    return models


def check(case):
    if case.row:
        print("The case is at", case.row)  # pytest shows this if it fails
    if case.first_runtime > RUNTIME:
        pytest.xfail("a fault of ONNX Runtime before {}.{}".format(*case.first_runtime))
    if case.refused:
        _check_refusal(case)
        return
    fixed = case.program(False)
    expected = evaluate(fixed, case.feeds)
    if case.want is not None:
        _assert_hand_worked(expected, case.want if isinstance(case.want, tuple) else (case.want,))
    for sizes, program in {"fixed": fixed, "dynamic": case.program(True)}.items():
        models = ways_to_run(build(program).whole(), build(program, PORTABLE).whole())
        for mode, model in models.items():
            onnx.checker.check_model(model, full_check=True)
            results = run(session(model, mode), case.feeds)
            assert list(results) == list(expected)
            for declared, (name, got) in zip(model.graph.output, results.items(), strict=True):
                assert_close(got, expected[name], f"{name}, {mode}, {sizes} sizes")
                assert_declared(declared, got)


def _check_refusal(case):
    """The reference refuses too, though in its own words."""
    with pytest.raises(paddleops.Error, match=case.refused) as refusal:
        build(case.program(False))
    assert not isinstance(refusal.value, InternalError)
    if not isinstance(case.refused, ByConverter):
        with pytest.raises(paddleops.Error) as refusal:
            evaluate(case.program(False), case.feeds)
        assert not isinstance(refusal.value, InternalError)


def _assert_hand_worked(results, wants):
    for name, want in zip(results, wants, strict=False):
        data = want.data if isinstance(want, Tensor) else want
        dtype = data.dtype if isinstance(want, np.ndarray | np.generic) else results[name].dtype
        assert_close(results[name], np.asarray(data, dtype), f"the reference's {name}")
        for level, offsets in enumerate(getattr(want, "lod", ())):
            assert_close(results[lod_name(name, level)], offsets, f"the LoD of {name}")


def assert_declared(declared, got):
    """A wrong size in a declaration is one that later ops would have believed."""
    dims = declared.type.tensor_type.shape.dim
    if any(dim.HasField("dim_value") for dim in dims):
        sizes = [dim.dim_value if dim.HasField("dim_value") else None for dim in dims]
        assert all(want in (None, size) for want, size in zip(sizes, got.shape, strict=True))
