"""The cases in `corpus/`: models as Paddle saved them, and what Paddle computed.

A case is a folder with the model, `case.json` and one `run<N>.npz` or more. Nothing lists the
folders, so `tools/record_case.py` or a plain copy adds one. A run holds `in:<name>` and
`out:<position>`, each with `.lod<k>` entries where it has LoD.

Where paddleops must refuse, `case.json` has `refused`, a pattern for the message. If Paddle
refused too, its message is `paddle_error`, and the run has no outputs.

With `unfused`, Paddle has no CPU kernel for the ops, and ran the same computation in plain ones.
"""

import json
from functools import cached_property

import numpy as np

from support.programs import CORPUS, recorded_feeds


class Recording:
    def __init__(self, folder):
        self.folder = folder

    @cached_property
    def case(self):
        return json.loads((self.folder / "case.json").read_text(encoding="utf-8"))

    @property
    def model(self):
        return self.folder / self.case["model"]

    @property
    def refused(self):
        return self.case.get("refused")

    def assert_reproduced_by(self, runner):
        """`runner` takes a run's feeds, and gives the results by name."""
        runs = [dict(np.load(path)) for path in sorted(self.folder.glob("run*.npz"))]
        assert runs
        for arrays in runs:
            results = runner(recorded_feeds(arrays))
            outputs = [key for key in arrays if key.startswith("out:")]
            assert outputs, f"Paddle gave no result: {self.case.get('paddle_error')}"
            for key in outputs:
                position, dot, level = key.removeprefix("out:").partition(".")
                name = list(results)[int(position)] + dot + level
                assert name in results
                self._assert_close(results[name], arrays[key], name)

    def _assert_close(self, got, want, name):
        assert (got.dtype, got.shape) == (want.dtype, want.shape), name
        if want.dtype.kind in "fc":
            np.testing.assert_allclose(
                got, want, rtol=self.case["rtol"], atol=self.case["atol"], err_msg=name
            )
        else:
            np.testing.assert_array_equal(got, want, err_msg=name)


RECORDINGS = {
    path.parent.name: Recording(path.parent) for path in sorted(CORPUS.glob("*/case.json"))
}
