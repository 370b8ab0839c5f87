"""Quantised graphs."""
