"""`--int8`: measure a float model on some inputs, and quantise the layers that can bear it."""
