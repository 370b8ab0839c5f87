"""Beam search and Viterbi decoding."""

from paddleops.converter.fluid.spelling import spell

spell("beam_search", outputs="selected_ids selected_scores parent_idx")
spell("beam_search_decode", outputs="SentenceIds SentenceScores")
spell("gather_tree")

spell("crf_decoding", outputs="ViterbiPath")
spell(
    "viterbi_decode",
    outputs="Scores Path",
    rename={"Input": "potentials", "Transition": "transition_params", "Length": "lengths"},
)
