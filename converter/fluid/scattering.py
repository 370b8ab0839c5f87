"""Writing elements by index or by mask."""

from paddleops.converter.fluid.spelling import spell

spell("scatter", rename={"Ids": "index"})
spell("scatter_nd_add index_add")
spell("index_put", outputs="out")
spell(
    "put_along_axis",
    outputs="Result",
    rename={"Input": "x", "Axis": "axis", "Reduce": "reduce", "Include_self": "include_self"},
)
spell("masked_fill", outputs="out")
