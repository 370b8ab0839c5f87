"""Rows that offsets cut into sequences."""
