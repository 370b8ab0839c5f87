"""The best path through a linear-chain CRF."""

from paddleops.converter.fluid.spelling import spell

spell("crf_decoding", outputs="ViterbiPath")
spell(
    "viterbi_decode",
    outputs="Scores Path",
    rename={"Input": "potentials", "Transition": "transition_params", "Length": "lengths"},
)
