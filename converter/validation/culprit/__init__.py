"""The first op that differs."""
