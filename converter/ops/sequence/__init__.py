"""Ops on ragged (LoD) tensors."""
