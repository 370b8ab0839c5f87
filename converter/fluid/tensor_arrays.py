"""Tensor arrays. Old programs only declare them, and change them in place."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _write_in_place(draft: Draft) -> None:
    draft.kwargs["array"] = list(draft.results[0])


spell("write_to_array", "array_write", rewrite=_write_in_place)
spell("read_from_array", "array_read", rename={"X": "array"}, inert="X_W")
spell("lod_array_length", "array_length")
spell("tensor_array_to_tensor", "array_to_tensor", outputs="Out OutIndex")
