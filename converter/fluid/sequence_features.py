"""Features that are added to each step."""

from paddleops.converter.fluid.spelling import spell

spell("add_position_encoding")
spell("cvm", outputs="Y", rename={"CVM": "cvm"})
