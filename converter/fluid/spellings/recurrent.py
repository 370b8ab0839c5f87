"""Recurrent layers and their cells."""

from paddleops.converter.fluid.spelling import spell

spell("rnn", outputs="Out DropoutState State", training_outputs="Reserve", rename={"Input": "x"})

spell("gru_unit", outputs="Gate ResetHiddenPrev Hidden")
spell("lstm_unit", outputs="C H", rename={"C_prev": "c_prev"})

spell("gru", outputs="Hidden", training_outputs="BatchGate BatchResetHiddenPrev BatchHidden")
spell("lstm", outputs="Hidden Cell", training_outputs="BatchGate BatchCellPreAct")
spell("lstmp", outputs="Projection Cell", training_outputs="BatchGate BatchCellPreAct BatchHidden")
