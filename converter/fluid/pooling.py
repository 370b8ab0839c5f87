"""Pooling over sliding or adaptive windows, and its reverse."""

from paddleops.converter.fluid.spelling import spell

_KERNEL = {"ksize": "kernel_size"}

spell("pool2d pool3d", rename=_KERNEL)
spell("max_pool2d_with_index max_pool3d_with_index", outputs="Out Mask", rename=_KERNEL)
spell("unpool", rename={"paddings": "padding"}, only={"unpooling_type": "max"})
spell("unpool3d", only={"unpooling_type": "max"})
spell("lp_pool2d", outputs="out")
