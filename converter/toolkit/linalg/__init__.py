"""Factorisations of batches of float64 matrices, as Loops of standard operators."""
