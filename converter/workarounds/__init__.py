"""Ways round the faults and gaps of runtimes, in files that are named for the runtime.

Most are rules, which apply to every node as it is emitted and again after the rewrites. They are
tried in the order of the lists below, and from top to bottom in a file. The others are functions
that a lowering calls, where only it can tell that the fault matters.
"""

from paddleops.converter.graph.rule import Rules
from paddleops.converter.workarounds import (
    cuda,
    opencv,
    ort_crashes,
    ort_dtypes,
    ort_empty_tensors,
    ort_float64,
    ort_fusions,
)
from paddleops.converter.workarounds.tensorrt import portable_rules

# Float64 is decomposed before `ort_dtypes` would refuse it, and the patterns of `ort_fusions` are
# found before that puts Casts into them. `ort_empty_tensors` pins nodes, so it comes last.
ONNX_RUNTIME = Rules.of(ort_float64, ort_fusions, ort_dtypes, ort_empty_tensors)
# A default file runs on the CPU and on CUDA. CUDA's TopK comes before the rule that would pin it.
CPU_AND_CUDA = Rules(
    [*Rules.of(ort_float64, ort_fusions, ort_dtypes), *cuda.FAULTS, *Rules.of(ort_empty_tensors)]
)
# A portable file runs in ONNX Runtime too.
PORTABLE = Rules([*Rules.of(portable_rules), *ONNX_RUNTIME, *Rules.of(opencv)])
# A pass of its own, after the rewrites, which a check would hinder.
CRASH_CHECKS = Rules.of(ort_crashes)
