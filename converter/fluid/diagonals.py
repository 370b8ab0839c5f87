"""Diagonals and triangles."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _triangle(draft: Draft) -> None:
    draft.type = "tril" if draft.kwargs.pop("lower", False) else "triu"


spell("diag", rename={"Diagonal": "x"})
spell("diag_v2", "diag")
spell("diag_embed diagonal", rename={"Input": "x"})
spell("fill_diagonal_tensor")
spell("tril_triu", "triu", rewrite=_triangle)
