"""Reading elements by index or by mask."""

from paddleops.converter.fluid.spelling import spell

spell("gather", inert="overwrite")
spell("gather_nd index_sample")
spell("index_select", rename={"dim": "axis"})
spell("take_along_axis", outputs="Result", rename={"Input": "x", "Axis": "axis"})
spell("masked_select", outputs="Y")
spell("where_index", "nonzero")
spell("multiplex", rename={"Ids": "index"})
