"""Reductions, cumulative ops and sorting."""
