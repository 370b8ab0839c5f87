"""An embedding that is saved as some rows of a large table, and their ids."""

import shutil

import numpy as np
import pytest

import paddleops
from paddleops.converter.formats import program_desc_proto
from support.programs import CORPUS


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(CORPUS / "reports-selected_rows-slots-1x", tmp_path / "model")


def change_first_lookup(model, change):
    program = program_desc_proto.parse("Program", (model / "__model__").read_bytes())
    change(next(op for op in program.blocks[0].ops if op.type == b"lookup_table"))
    (model / "__model__").write_bytes(program.SerializeToString())


@pytest.mark.parametrize("missing", [-1, 0, 4, 99_999])
def test_an_id_that_is_not_stored_is_an_error(model, missing):
    offsets = np.array([0, 1])
    feeds = {"slot0": [[3]], "slot1": [[missing]], "slot0.lod0": offsets, "slot1.lod0": offsets}
    with pytest.raises(paddleops.Error, match="not a row of the table"):
        paddleops.Session(paddleops.convert(model)).run(feeds)
    with pytest.raises(paddleops.Error, match="not a row of the table"):
        paddleops.run_reference(model, feeds)


def test_the_table_is_not_made_dense(model):
    assert paddleops.convert(model).ByteSize() < 100_000


def test_validate_makes_up_ids_that_are_stored(model):
    assert paddleops.validate(model).ok


@pytest.mark.parametrize("length", [5, 30, 70, 100])
def test_a_file_that_is_cut_short(model, length):
    table = model / "embedding"
    table.write_bytes(table.read_bytes()[:length])
    with pytest.raises(paddleops.Error, match="cut short"):
        paddleops.convert(model)


def test_a_combined_file_cannot_hold_it(model):
    with pytest.raises(paddleops.Error, match="a file for each weight"):
        paddleops.convert(model, params=model / "fc_0.w_0")


def test_no_other_op_takes_the_rows_for_the_table(model):
    change_first_lookup(model, lambda op: setattr(op, "type", b"fused_embedding_seq_pool"))
    with pytest.raises(paddleops.Error, match="only a look-up can read"):
        paddleops.convert(model)


def test_is_test_is_refused(model):
    change_first_lookup(model, lambda op: op.attrs.add(name=b"is_test", kind=6, bool=True))
    with pytest.raises(paddleops.Error, match="is_test is not supported"):
        paddleops.convert(model)
