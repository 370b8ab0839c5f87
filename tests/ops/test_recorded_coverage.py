"""Paddle itself vouches for every op, spelling and difference between releases.

The lowering and the reference share their readers, spellings and defaults, so only a recording
can show that one of those is wrong. An op that Paddle cannot run on a CPU says why in its table
in `cases/`, as `UNRECORDED = {"sync_batch_norm": "Paddle has only a GPU kernel"}`.
"""

import re
from functools import cache, partial

import pytest

import paddleops
from paddleops.converter import formats
from paddleops.converter.fluid import spelling_table
from paddleops.converter.loading import load
from paddleops.converter.ops import Lowering
from paddleops.converter.program import releases
from paddleops.converter.program.ir import walk
from support.harness import run, session, tables
from support.programs import CORPUS
from support.recordings import RECORDINGS


@cache
def programs():
    return [load(recording.model) for recording in RECORDINGS.values() if not recording.refused]


def unrecorded_types():
    """The canonical types, and the 1.x/2.x spellings, that no recording has."""
    canonical = {op.type for program in programs() for op in walk(program.ops)}
    spelt = {
        op.origin.type
        for program in programs()
        if program.format != "PIR"
        for op in walk(program.ops)
    }
    return (Lowering.registry.definitions.keys() - canonical) | (spelling_table().keys() - spelt)


def excused_types():
    return {name for table in tables().values() for name in table.get("UNRECORDED", ())}


def test_every_op_and_spelling_is_recorded_or_says_why_not():
    assert unrecorded_types() - excused_types() == set()


def test_no_excuse_is_out_of_date():
    assert excused_types() - unrecorded_types() == set()


def test_the_docs_name_the_ops_that_only_plain_ops_vouch_for():
    types = {True: set(), False: set()}
    converted = [recording for recording in RECORDINGS.values() if not recording.refused]
    for recording, program in zip(converted, programs(), strict=True):
        types["unfused" in recording.case] |= {op.type for op in walk(program.ops)}
    page = (CORPUS.parents[1] / "docs/limits.md").read_text("utf-8")
    section = page.split("## Ops that Paddle runs only on a GPU")[1].split("\n## ")[0]
    table = "".join(line for line in section.splitlines() if line.startswith("|"))
    assert set(re.findall(r"`(\w+)`", table)) == types[True] - types[False]


def goes_wrong(recording):
    """Whether it gives another result than Paddle did, or is refused where it should convert."""
    try:
        recording.assert_reproduced_by(partial(paddleops.run_reference, recording.model))
        recording.assert_reproduced_by(partial(run, session(paddleops.convert(recording.model))))
    except AssertionError:
        return True
    except paddleops.Error:
        return not recording.refused
    return False


def recordings_under(change):
    """Those from a release that the change applies to, the ones made to show a change first."""
    for name in sorted(RECORDINGS, key=lambda name: not name.startswith("releases-")):
        release, types = contents_of(name)
        if change.began <= release < change.since and types & set(change.ops.split()):
            yield RECORDINGS[name]


@cache
def contents_of(name):
    """A recording's release and op types, named as the table of releases names them."""
    recording = RECORDINGS[name]
    saved = formats.read(recording.model, None)
    if recording.refused:
        types = {op.type for op in saved.block.ops}
        canonical = {spelling_table()[op_type].canonical for op_type in types}
    else:
        ops = list(walk(load(recording.model).ops))
        types, canonical = {op.origin.type for op in ops}, {op.type for op in ops}
    return saved.release, canonical | {f"fluid.{op_type}" for op_type in types}


def name_of(change):
    return f"{'.'.join(map(str, change.since))}-{change.ops.split()[0]}-{'-'.join(change.earlier)}"


# Only a GPU runs this op, so its row has a table case in place of a recording.
RECORDED_CHANGES = [change for change in releases._CHANGES if change.ops != "fluid.fused_attention"]


@pytest.mark.parametrize("change", RECORDED_CHANGES, ids=name_of)
def test_a_recording_goes_wrong_without_the_change(change, monkeypatch, request):
    candidates = list(recordings_under(change))
    others = [other for other in releases._CHANGES if other is not change]
    monkeypatch.setattr(releases, "_CHANGES", others)
    releases.earlier_behaviour.cache_clear()
    request.addfinalizer(releases.earlier_behaviour.cache_clear)
    assert any(map(goes_wrong, candidates))


def test_the_recordings_stay_small():
    assert sum(path.stat().st_size for path in CORPUS.rglob("*") if path.is_file()) < 4_000_000
