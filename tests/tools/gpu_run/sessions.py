"""Sessions that tell which nodes they left to the CPU."""

import json
import math
import tempfile
from contextlib import contextmanager
from pathlib import Path

import onnxruntime

from paddleops.converter.runtime.providers import provider_named

LONGEST_SHAPE = 8


def open_session(model, provider, profile=None):
    """With TF32 off, and no second try on the CPU after a failure."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    if profile:
        options.enable_profiling, options.profile_file_prefix = True, str(profile)
    name, provider_options = provider_named(provider)
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, [(name, provider_options)], enable_fallback=False
    )
    assert session.get_providers()[0] == name, f"{name} did not start"
    return session


@contextmanager
def watched_session(model, provider, label, fallbacks):
    """A session whose nodes on another provider are added to a set, as "label: Op dtype"."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            session = open_session(model, provider, Path(folder) / "profile")
            yield session
        except Exception as error:
            error.__notes__ = [label]
            raise
        events = json.loads(Path(session.end_profiling()).read_text("utf-8"), strict=False)
    elsewhere = nodes_elsewhere(events, session.get_providers()[0])
    fallbacks.update(f"{label}: {node}" for node in elsewhere)


def nodes_elsewhere(events, provider):
    """From a profile. ONNX Runtime keeps arithmetic on shapes on the CPU by choice."""
    for event in events:
        details = event.get("args", {})
        if details.get("provider", provider) == provider:
            continue
        tensors = [
            pair
            for side in ("input_type_shape", "output_type_shape")
            for tensor in details.get(side, ())
            for pair in tensor.items()
        ]
        if not all(_may_be_a_shape(*tensor) for tensor in tensors):
            yield f"{details['op_name']} {tensors[0][0]}"


def _may_be_a_shape(dtype, shape):
    return len(shape) <= 1 and math.prod(shape) <= LONGEST_SHAPE
