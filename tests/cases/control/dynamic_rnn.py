import numpy as np

from support.blocks import block, counted, number, old, program
from support.harness import ragged

WORDS = [[1.0], [2.0], [3.0], [4.0], [5.0], [6.0]]
FLAT = ragged(WORDS, [0, 1, 1, 4, 6])
NESTED = ragged(WORDS, [0, 1, 4], [0, 2, 2, 3, 6])
TABLE = old("lod_rank_table", "x -> table")
TO_STEPS = old("lod_tensor_to_array", "X=x RankTable=table -> steps")
REORDER = old("reorder_lod_tensor_by_rank", "X=y RankTable=table -> y")
RUNNING_SUM = [
    TABLE,
    TO_STEPS,
    REORDER,
    old("max_sequence_len", "RankTable=table -> n"),
    *counted(
        "n",
        old("read_from_array", "X=steps I=i -> word"),
        old("shrink_rnn_memory", "X=y I=i RankTable=table -> y"),
        old("elementwise_add", "X=y Y=word -> y"),
        old("write_to_array", "X=y I=i -> sums"),
    ),
    old("array_to_lod_tensor", "X=sums RankTable=table -> out"),
]


def there_and_back(level):
    return [
        old("lod_rank_table", "x -> table", level=level),
        TO_STEPS,
        number("first", 0),
        old("read_from_array", "X=steps I=first -> step"),
        old("array_to_lod_tensor", "X=steps RankTable=table -> out"),
    ]


def if_else(merge="merge_lod_tensor", level=0):
    def side(name, scale):
        body = block(old("scale", f"{name} -> new_{name}", scale=scale))
        return old("conditional_block", f"Cond=mask Input={name} ->", sub_block=body)

    return [
        old("split_lod_tensor", "X=x Mask=mask -> OutTrue=yes OutFalse=no", level=level),
        side("yes", 10.0),
        side("no", -1.0),
        old(merge, "X=x Mask=mask InTrue=new_yes InFalse=new_no -> out", level=level),
    ]


def mask(*flags):
    return np.array(flags, bool)[:, None]


CASES = [
    program(
        "running sum",
        RUNNING_SUM,
        "out",
        x=FLAT,
        y=[[10.0], [20.0], [30.0], [40.0]],
        want=ragged([[11], [32], [35], [39], [45], [51]], [0, 1, 1, 4, 6]),
    ),
    program(
        "outer level",
        there_and_back(0),
        "out step",
        x=NESTED,
        want=(NESTED, ragged([[1], [2]], [0, 0, 2])),
    ),
    program("inner level", there_and_back(1), "out step", x=NESTED, want=(NESTED, [[4], [1], [3]])),
    program(
        "sequences as memory",
        [TABLE, REORDER, old("shrink_rnn_memory", "X=y I=i RankTable=table -> out")],
        "y out",
        x=ragged(WORDS, [0, 1, 3, 4, 6]),
        y=FLAT,
        i=[1],
        want=(
            ragged([[5], [6], [1], [2], [3], [4]], [0, 0, 2, 3, 6]),
            ragged([[5], [6]], [0, 0, 2]),
        ),
    ),
    *(
        program(dtype, there_and_back(0), "out", x=ragged(np.ones((3, 2), dtype), [0, 1, 3]))
        for dtype in ("bool", "int32", "float64")
    ),
    program(
        "no steps",
        [TABLE, TO_STEPS, old("lod_array_length", "steps -> out")],
        "out",
        x=ragged(np.zeros((0, 2), "float32"), [0, 0, 0]),
        want=[0],
    ),
    program("no LoD", RUNNING_SUM, "out", x=WORDS, y=WORDS, refused="needs a tensor with LoD"),
    program("rows", if_else(), "out", x=WORDS[:3], mask=mask(0, 1, 0), want=[[-1], [20], [-3]]),
    program("no true row", if_else(), "out", x=WORDS[:2], mask=mask(0, 0), want=[[-1], [-2]]),
    program(
        "no false sequence",
        if_else("merge_lod_tensor_infer"),
        "out",
        x=NESTED,
        mask=mask(1, 1),
        want=ragged([[10], [20], [30], [40], [50], [60]], *NESTED.lod),
    ),
    program(
        "inner sequences",
        if_else(level=1),
        "out yes",
        x=NESTED,
        mask=mask(0, 1, 1, 0),
        want=(ragged([[-1], [-2], [30], [-4], [-5], [-6]], *NESTED.lod), ragged([[3]], [0, 0, 1])),
    ),
]
