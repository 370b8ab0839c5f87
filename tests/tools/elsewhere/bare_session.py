"""Run `models/text_classifier.json`, converted, where only onnxruntime is installed."""

import sys
from importlib.util import find_spec

import numpy as np
import onnxruntime

assert find_spec("paddleops") is None
session = onnxruntime.InferenceSession(sys.argv[1])
feeds = {
    "words": np.array([[1], [1], [2]], np.int64),
    "words.lod0": np.array([0, 2, 2, 3], np.int64),
}
probabilities, attention, offsets = session.run(None, feeds)

# Word 1 has the logits -1.77 and 1.77, and word 2 has 1.59 and -1.59.
np.testing.assert_allclose(probabilities[:, 1], [0.971805, 0.5, 0.039925], atol=1e-5)
np.testing.assert_allclose(attention.ravel(), [0.5, 0.5, 1], atol=1e-6)
assert offsets.tolist() == [0, 2, 2, 3]
print(f"onnxruntime {onnxruntime.__version__} gives the expected results")
