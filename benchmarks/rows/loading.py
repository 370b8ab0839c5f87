"""How long ONNX Runtime takes to make a session of a model with many inputs."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import paddleops
from baseline import COMMIT, baseline_file
from measuring import fastest, require_same, seconds, session
from peers import Peers
from ragged_cases import SLOTS
from rows import Ratio, row


@row("loading", "Loading a model", against=f"its file from commit {COMMIT}", place=25)
def loading(peers: Peers) -> Iterator[Ratio]:
    source = SLOTS.model.folder(peers)
    files = {
        "ours": paddleops.convert(source).SerializeToString(),
        "theirs": baseline_file(peers, source).read_bytes(),
    }
    sessions: dict[str, Any] = {}

    def load(side: str) -> float:
        sessions.pop(side, None)  # freeing the last session is no part of loading
        return seconds(lambda: sessions.update({side: session(files[side])}))

    times = fastest({side: partial(load, side) for side in files}, rounds=2)
    feeds = SLOTS.feeds(np.random.default_rng(0))
    ours, theirs = (sessions[side].run(None, feeds) for side in files)
    require_same(ours, theirs, SLOTS.title)
    yield Ratio(SLOTS.title, times["ours"], times["theirs"])
