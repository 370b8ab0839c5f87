"""What TensorRT's ONNX parser takes, and other forms for some of what it does not.

The facts are those of release 10.1 of the parser: its table of operators and its importers' checks.
"""
