"""PaddleSlim's quantisers."""
