import numpy as np

from support.blocks import number, old, program
from support.harness import case, ints, ragged


def step(sources, pre_ids, pre_scores, scores, **more):
    return case(
        "beam_search",
        pre_ids=np.int64(pre_ids).reshape(-1, 1),
        pre_scores=np.float32(pre_scores).reshape(-1, 1),
        scores=ragged(np.float32(scores), sources, range(len(pre_ids) + 1)),
        **{"level": 0, "beam_size": 2, "end_id": 0} | more,
    )


def decode(steps, **more):
    """Each step is its words, their scores and their LoD."""
    ops, feeds = [], {}
    for index, (words, scores, *lod) in enumerate(steps):
        feeds[f"words{index}"] = ragged(np.int64(words).reshape(-1, 1), *lod)
        feeds[f"scores{index}"] = ragged(np.float32(scores).reshape(-1, 1), *lod)
        ops.append(number("i", index))
        ops += [old("write_to_array", f"X={x}{index} I=i -> {x}") for x in ("words", "scores")]
    wiring = "Ids=words Scores=scores -> SentenceIds=out SentenceScores=totals"
    ops.append(old("beam_search_decode", wiring, beam_size=2, end_id=0))
    return program("decode", ops, "out totals", **feeds, **more)


CASES = [
    # The first source has a finished prefix, the second has none at all, and the third is pruned.
    step(
        [0, 2, 2, 4],
        [0, 5, 0, 0],
        [3, 0, 1, 1],
        [[9, 9], [1, 4], [9, 9], [9, 9]],
        ids=np.int64([[1, 2], [3, 4], [5, 6], [7, 8]]),
        want=(ragged([[0], [4]], [0, 2, 2, 4], [0, 1, 2, 2, 2]), [[3], [4]], [0, 1]),
    ),
    step([0, 1], [1], [2], [[1, 0.5, 0]], is_accumulated=False, beam_size=4, want=[[0], [1], [2]]),
    # Of equal scores, the later prefix wins, and the last of its candidates takes the last slot.
    step([0, 2], [1, 1], [0, 0], np.ones((2, 3)), want=([[0], [2]], [[1], [1]], [1, 1])),
    step([0, 1], [1], [0], [[1, 1, 1, 5]], want=[[3], [0]]),
    step([0, 0], [], [], np.zeros((0, 3)), want=ragged(np.zeros((0, 1)), [0, 0], [0])),
    step([0, 1], [1], [0], [[1, 2]], level=2, refused="no LoD level 2"),
    decode(
        [
            ([1, 1], [0, 0], [0, 1, 2], [0, 1, 2]),
            ([0, 3, 0, 0], [5, 4, 1, 2], [0, 1, 2], [0, 2, 4]),
            ([0, 7], [5, 6], [0, 2, 4], [0, 1, 2, 2, 2]),
        ],
        want=(
            ragged([1, 3, 7, 1, 0, 1, 0, 1, 0], [0, 2, 4], [0, 3, 5, 7, 9]),
            [0, 4, 6, 0, 5, 0, 2, 0, 1],
        ),
    ),
    decode([([4], [1], [0, 1], [0, 1])], want=ragged([4], [0, 2], [0, 1, 1])),
    case(
        "gather_tree",
        Ids=np.int32([[[1, 2]], [[3, 4]], [[5, 6]]]),
        Parents=np.int32([[[0, 0]], [[1, 0]], [[1, 1]]]),
        dynamic="all",
        want=[[[1, 1]], [[4, 4]], [[5, 6]]],
    ),
    case("gather_tree", Ids=ints(0, 2, 3), Parents=ints(0, 2, 3), dynamic="all"),
]
