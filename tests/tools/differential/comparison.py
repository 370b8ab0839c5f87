"""One random program, run in ONNX Runtime with its optimisations on, against the reference."""

import numpy as np
import onnx

import paddleops
from support.harness import assert_declared, run, session
from tools.differential.chain import RUNS

# Far above the rounding of a short chain, and far below the quarters that its numbers differ by.
TOLERANCE = 2e-4


def assert_same(got, want, what):
    assert list(got) == list(want), f"{what}: the outputs are {list(got)}, not {list(want)}"
    for name, array in want.items():
        where = f"{what}: {name}"
        found, wanted = ((x.dtype.name, x.shape) for x in (got[name], array))
        assert found == wanted, f"{where} is {found}, not {wanted}"
        margin = TOLERANCE * np.max(abs(array), initial=1) if array.dtype.kind == "f" else 0
        np.testing.assert_allclose(got[name], array, rtol=0, atol=margin, err_msg=where)


def check(chain, **options):
    """Check it with dynamic sizes and with fixed ones. A refusal to convert is raised."""
    expected = [paddleops.run_reference(chain.program(), feeds) for feeds in chain.runs]
    for is_dynamic in (False, True):
        model = paddleops.convert(chain.program(is_dynamic), **options)
        onnx.checker.check_model(model, full_check=True)
        runner = session(model)
        for k in range(RUNS if is_dynamic else 1):
            results = run(runner, chain.runs[k])
            assert_same(results, expected[k], f"run {k}, dynamic={is_dynamic}")
            for declared, got in zip(model.graph.output, results.values(), strict=True):
                assert_declared(declared, got)
