"""Stacked recurrent layers over a padded batch."""

from paddleops.converter.fluid.spelling import spell

spell("rnn", outputs="Out DropoutState State", training_outputs="Reserve", rename={"Input": "x"})
