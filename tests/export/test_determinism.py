"""The same input gives the same bytes."""

import os
import subprocess
import sys

import pytest

from support.programs import CORPUS, MODELS

DIGESTS = """
import hashlib, sys, paddleops
for source in sys.argv[1:]:
    print(source, hashlib.sha256(paddleops.convert(source).SerializeToString()).hexdigest())
"""


def digests(sources, hash_seed):
    variables = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
    command = [sys.executable, "-c", DIGESTS, *sources]
    return sorted(subprocess.check_output(command, env=variables, text=True).splitlines())


@pytest.mark.slow
def test_neither_hash_seeds_nor_earlier_conversions_change_a_model():
    sources = [*MODELS.glob("*.json")]
    for kind in ("control-*", "models-*", "ops-3x-*", "detection-*", "slim-*"):
        sources += CORPUS.glob(kind)
    first = digests(sources, 1)
    assert len(first) == len(sources)
    assert digests(sources[::-1], 2) == first
