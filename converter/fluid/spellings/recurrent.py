"""Recurrent layers and their cells."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell
from paddleops.converter.program.ir import Var

spell("rnn", outputs="Out DropoutState State", training_outputs="Reserve", rename={"Input": "x"})

spell("gru_unit", outputs="Gate ResetHiddenPrev Hidden")
spell("lstm_unit", outputs="C H", rename={"C_prev": "c_prev"})

spell("gru", outputs="Hidden", training_outputs="BatchGate BatchResetHiddenPrev BatchHidden")
spell("lstm", outputs="Hidden Cell", training_outputs="BatchGate BatchCellPreAct")
spell("lstmp", outputs="Projection Cell", training_outputs="BatchGate BatchCellPreAct BatchHidden")

spell("fused_embedding_fc_lstm", outputs="Hidden Cell", is_fused=True)
spell(
    "attention_lstm",
    outputs="Hidden Cell",
    is_fused=True,
    rename={"LSTMWeight": "lstm_weight", "LSTMBias": "lstm_bias"},
)


def _final_states(draft: Draft) -> None:
    """Paddle 1 names their slots `last_h` and `last_c`."""
    outputs = draft.origin.saved.outputs
    for position, slot in ((1, "last_h"), (2, "last_c")):
        if old := tuple(map(Var, outputs.get(slot, ()))):
            draft.results[position] = old
            draft.results[-1] = tuple(var for var in draft.results[-1] if var not in old)


spell(
    "cudnn_lstm",
    outputs="Out LastH LastC",
    training_outputs="Reserve StateOut last_h last_c",
    rename={"Input": "x"},
    inert="Cache max_len input_size",
    rewrite=_final_states,
)
