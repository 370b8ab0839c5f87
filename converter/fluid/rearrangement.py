"""Moving elements between the channels, space and time."""

from paddleops.converter.fluid.spelling import spell

spell("pixel_shuffle pixel_unshuffle channel_shuffle shuffle_channel space_to_depth temporal_shift")
spell("unfold fold", outputs="Y")
