"""Run the script SCORE with paddleops already imported: `score.py SCORE [ARGUMENTS]`.

It forks for each case, and most cases take far less time than the imports would.
"""

import runpy
import sys
from pathlib import Path

import paddleops
import paddleops.cli
from paddleops.converter.reference import Evaluation

paddleops.convert(Path(paddleops.__path__[0], "models", "text_classifier.json"))
assert Evaluation.registry.definitions
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
