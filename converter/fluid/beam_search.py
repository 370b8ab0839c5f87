"""Beam search."""

from paddleops.converter.fluid.spelling import spell

spell("beam_search", outputs="selected_ids selected_scores parent_idx")
spell("beam_search_decode", outputs="SentenceIds SentenceScores")
spell("gather_tree")
