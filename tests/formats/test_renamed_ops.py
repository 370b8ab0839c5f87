"""A name that Paddle took from one op and gave to another."""

from functools import partial

import paddleops
from support.recordings import RECORDINGS


def test_rms_norm_before_paddle_3_3_is_the_fused_one(tmp_path):
    recording = RECORDINGS["api-3x-fused_rms_norm-residual"]
    for path in recording.folder.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    model = tmp_path / recording.model.name
    text = model.read_text("utf-8")
    assert "1.fused_rms_norm_quant" in text
    model.write_text(text.replace("1.fused_rms_norm_quant", "1.rms_norm"), "utf-8")
    recording.assert_reproduced_by(partial(paddleops.run_reference, model))
