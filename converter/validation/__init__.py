"""Check a model against the reference: make inputs, run both, compare."""
