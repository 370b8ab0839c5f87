"""GRU and LSTM over LoD sequences."""

from paddleops.converter.fluid.spelling import spell

spell("gru", outputs="Hidden", training_outputs="BatchGate BatchResetHiddenPrev BatchHidden")
spell("lstm", outputs="Hidden Cell", training_outputs="BatchGate BatchCellPreAct")
spell("lstmp", outputs="Projection Cell", training_outputs="BatchGate BatchCellPreAct BatchHidden")
