"""Keep the instances of a batch that have one of some tags."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT64, Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged, offsets_of
from paddleops.converter.reference.sequence._operands import only_level, pack, require_column


@computes("filter_by_instag")
def filter_by_instag(
    ins: Ragged, ins_tag: Ragged, filter_tag: Array, *, is_lod: bool, out_val_if_empty: int = 0
) -> tuple[Ragged, Ragged, Ragged]:
    require(ins.data.ndim == 2, "Ins must have rank 2")
    require(ins_tag.data.dtype == filter_tag.dtype == INT64, "the tags must be int64")
    require_column(ins_tag.data, "Ins_tag")
    require_column(filter_tag, "Filter_tag")
    instances, tags = only_level(ins) if is_lod else list(ins.data[:, None]), only_level(ins_tag)
    require(len(tags) == len(instances), "Ins_tag must have a sequence for each instance")
    wanted = set(filter_tag.flat)
    kept = [i for i, own in enumerate(tags) if not wanted.isdisjoint(own.flat)]
    if kept:
        out = pack([instances[i] for i in kept], ins.data)
        old_starts = offsets_of(list(map(len, instances)))[kept]
        # An empty instance shares its new start with the next, whose entry replaces its own.
        sources = dict(zip(out.offsets[:-1], old_starts, strict=True))
        spans = zip(out.offsets[:-1], out.lengths, strict=True)
        index_map = [[start, sources[start], length] for start, length in spans]
    else:
        out = pack([np.full((1, ins.data.shape[1]), out_val_if_empty)], ins.data)
        index_map = [[0, 1, 1]]
    each = (np.arange(len(index_map) + 1),)
    weights = np.full((len(index_map), 1), bool(kept), FLOAT32)
    return out, Ragged(weights, each), Ragged(np.array(index_map, INT64), each)
