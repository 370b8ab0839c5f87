"""One run of an `--fp16` model. Its error is reported, and only an unreasonable one fails."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from paddleops.converter.dtypes import Array, is_float
from paddleops.converter.reference.random import RANDOM_OPS
from paddleops.converter.validation.comparison import Comparison, distance
from paddleops.converter.validation.halves import first_overflow
from paddleops.converter.validation.trial import Trial

# The error that is reasonable, as a share of the output.
_SHARE = 0.05
_LEAST_TOLERANCE = 1e-3
# After these, the least error can change a result altogether.
_CHOICES = """argmax argmin argsort beam_search box_decoder_and_assign ceil crf_decoding floor
    generate_proposals greater_equal greater_than kthvalue less_equal less_than matrix_nms median
    mode multiclass_nms3 nms retinanet_detection_output round searchsorted sign topk viterbi_decode
    yolo_box""".split()


class HalfTrial(Trial):
    def _judged(self, name: str, results: Mapping[str, Array]) -> Comparison:
        got = results.get(name)
        want = self.recorded.get(name, self.sample.expected[name])
        if got is None or got.dtype != want.dtype:
            return Comparison("mismatch", detail=f"the model has no such output of {want.dtype}")
        fetches = dict(self.subject.program.fetches)
        var = fetches[name if name in fetches else name.rpartition(".lod")[0]]
        if self.usage.is_computed_by(var, RANDOM_OPS):
            return Comparison("not judged", detail="it is random")
        result = _compared(got, want)
        if result.verdict == "ok":
            return result
        if overflow := first_overflow(results):
            return replace(result, detail=f"{overflow} overflows float16: {result.detail}")
        if np.isfinite(result.error) and self.usage.is_computed_by(var, _CHOICES):
            detail = f"float16 may tip the choices that it comes from: {result.detail}"
            return replace(result, verdict="not judged", detail=detail, unjudged=want.size)
        return result


def _compared(got: Array, want: Array) -> Comparison:
    if got.shape != want.shape:
        problem = f"the shape is {list(got.shape)}, not {list(want.shape)}"
        return Comparison("mismatch", detail=problem)
    errors = distance(got, want)
    error = float(errors.max(initial=0))
    if not is_float(want.dtype):
        detail = f"{np.count_nonzero(errors)} of {want.size} differ" if error else ""
        return Comparison("mismatch" if error else "ok", error, detail=detail)
    finite = want[np.isfinite(want)].astype(np.float64)
    tolerance = max(_SHARE * float(np.abs(finite).max(initial=0)), _LEAST_TOLERANCE)
    if error <= tolerance:
        return Comparison("ok", error, tolerance)
    # A steep edge, as of a mask, moves a few elements far.
    share = float(np.linalg.norm(errors)) / max(float(np.linalg.norm(finite)), _LEAST_TOLERANCE)
    detail = f"its error is {share:.1%} of it, by root mean square"
    return Comparison("ok" if share <= _SHARE else "mismatch", error, tolerance, detail)
