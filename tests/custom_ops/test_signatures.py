"""The nodes of the domain `paddleops` are a stored format. Add to this table; never change it."""

import inspect
import runpy
from functools import cache

import numpy as np
import onnx
import pytest

from paddleops.converter.base.discovery import import_families
from paddleops.converter.export.build import build
from paddleops.converter.runtime import cuda
from paddleops.custom_ops.registration import IMPLEMENTATIONS
from paddleops.custom_ops.signatures import DOMAIN, DOMAIN_VERSION, SIGNATURES
from support.programs import ROOT

# A port is its dtype and its rank. T is the dtype that the node's name ends in.
RELEASED = """
AnchorGenerator f32|f64 (int64:0 int64:0 T:1 T:1 T:1 T:1 T:0) T:4 T:4
SequenceAvgPoolGrad f32|f64 (T:2 int64:1) T:2
SequenceConcat f32|f64|i32|i64 (T:2 int64:1 T:2 int64:1) T:2 int64:1
SequenceConv f32|f64 (T:2 int64:1 T:3 T:2 int64:0) T:2
SequenceEnumerate i32|i64 (T:1 int64:1 int64:0 T:0) T:2
SequenceErase i32|i64 (T:1 int64:1 T:1) T:1 int64:1
SequenceExpand f32|f64|i32|i64 (T:2 int64:1 int64:1) T:2 int64:1
SequenceExpandAs f32|f64|i32|i64 (T:2 int64:1) T:2
SequenceMask f32|f64|i32|i64 (int64:1 int64:0) T:2
SequencePad f32|f64|i32|i64 (T:2 int64:1 T:1 int64:0) T:3
SequencePoolAverage f32|f64 (T:2 int64:1 T:0) T:2
SequencePoolFirst f32|f64 (T:2 int64:1 T:0) T:2
SequencePoolFirstGrad f32|f64 (T:2 int64:1) T:2
SequencePoolLast f32|f64 (T:2 int64:1 T:0) T:2
SequencePoolLastGrad f32|f64 (T:2 int64:1) T:2
SequencePoolMax f32|f64 (T:2 int64:1 T:0) T:2
SequencePoolMaxGrad f32|f64 (T:2 T:2 int64:1) T:2
SequencePoolSqrt f32|f64 (T:2 int64:1 T:0) T:2
SequencePoolSqrtGrad f32|f64 (T:2 int64:1) T:2
SequencePoolSum f32|f64 (T:2 int64:1 T:0) T:2
SequencePoolSumGrad f32|f64 (T:2 int64:1) T:2
SequenceReshape f32|f64|i32|i64 (T:2 int64:1 int64:0) T:2 int64:1
SequenceReverse f32|f64|i32|i64 (T:2 int64:1) T:2
SequenceScatter f32|f64|i32|i64 (T:2 int64:1 T:1 int64:1) T:2
SequenceSlice f32|f64|i32|i64 (T:2 int64:1 int64:1 int64:1) T:2 int64:1
SequenceSoftmax f32|f64 (T:1 int64:1) T:1
SequenceSoftmaxGrad f32|f64 (T:1 T:1 int64:1) T:1
SequenceTopkAvgPooling f32|f64 (T:1 int64:1 int64:1 int64:1 int64:0) T:2
SequenceUnpad f32|f64|i32|i64 (T:3 int64:1) T:2 int64:1
"""


def described(name, signature):
    def ports(named):
        return " ".join(f"{'T' if p.dtype is None else p.dtype}:{p.rank}" for p in named.values())

    suffixes = (signature.node_name("", np.dtype(dtype))[1:] for dtype in signature.dtypes)
    return f"{name} {'|'.join(suffixes)} ({ports(signature.inputs)}) {ports(signature.outputs)}"


@cache
def models():
    folder = ROOT / "tests" / "cases"
    tables = [folder / "detection" / "anchors.py", *sorted(folder.glob("sequence/*.py"))]
    cases = [case for table in tables for case in runpy.run_path(str(table))["CASES"]]
    return [build(case.program(True)).whole() for case in cases if not case.refused]


def bodies():
    """The function of each node that the tables of cases make, by name without the dtype."""
    return {body.name.split("_")[0]: body for model in models() for body in model.functions}


def operators(nodes):
    for node in nodes:
        yield node.op_type
        for attribute in node.attribute:
            if attribute.type == onnx.AttributeProto.GRAPH:
                yield from operators(attribute.g.node)


def test_the_table_is_the_released_one():
    assert (DOMAIN, DOMAIN_VERSION) == ("paddleops", 1)
    assert [described(*entry) for entry in SIGNATURES.items()] == RELEASED.strip().splitlines()


def test_each_python_op_takes_its_ports_in_order():
    import_families("paddleops.custom_ops")
    taken = {name: list(inspect.signature(f).parameters) for name, f in IMPLEMENTATIONS.items()}
    assert taken == {name: list(signature.inputs) for name, signature in SIGNATURES.items()}


@pytest.mark.slow
def test_each_node_has_a_body_with_its_ports_and_a_status():
    assert sorted(bodies()) == sorted(SIGNATURES)
    for name, body in bodies().items():
        assert len(body.input) == len(SIGNATURES[name].inputs)
        assert len(body.output) == len(SIGNATURES[name].outputs) + 1
        assert not body.attribute


def test_bodies_have_cuda_kernels():
    on_cpu = [node for model in models() for node in cuda.fallbacks(model)["on_cpu"]]
    # A node of a body has its function's name in front.
    assert {(node["node"], node["reason"]) for node in on_cpu if "." in node["node"]} == set()


def test_no_body_uses_scatter_nd_whose_reductions_race():
    assert [name for name, body in bodies().items() if "ScatterND" in operators(body.node)] == []
