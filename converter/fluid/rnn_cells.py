"""One step of a GRU or an LSTM."""

from paddleops.converter.fluid.spelling import spell

spell("gru_unit", outputs="Gate ResetHiddenPrev Hidden")
spell("lstm_unit", outputs="C H", rename={"C_prev": "c_prev"})
