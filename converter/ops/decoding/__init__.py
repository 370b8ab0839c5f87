"""Beam search and Viterbi decoding."""
