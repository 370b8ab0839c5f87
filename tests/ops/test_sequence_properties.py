"""The founding and sequence ops on seeded random shapes and LoDs, on threads, and on bad data."""

import numpy as np
import pytest

import paddleops
from paddleops.converter.export.build import build
from paddleops.converter.export.targets import target_for
from paddleops.converter.reference import evaluate
from support.harness import (
    MODES,
    array,
    assert_close,
    case,
    check,
    floats,
    ragged,
    run,
    session,
    weight,
)

FLOATS = ("float32", "float64")
INTEGERS = ("int32", "int64")
POOLS = ("SUM", "AVERAGE", "SQRT", "MAX", "FIRST", "LAST")
# Seeds take these in turn: an empty batch, empty sequences only, and then ever more uneven ones.
BATCHES = [(0, 0), (2, 0), (1, 5), (4, 2), (6, 9), (3, 40)]


class Draw:
    """Operands for one batch of sequences. Numbers are quarters, so that maxima tie."""

    def __init__(self, seed, lengths=None):
        self.random = np.random.default_rng(seed)
        self.count, longest = BATCHES[seed % len(BATCHES)] if lengths is None else (len(lengths), 0)
        self.lengths = self.others(longest) if lengths is None else np.array(lengths)
        self.float, self.integer = self.one_of(FLOATS), self.one_of(INTEGERS)
        self.number = self.one_of(FLOATS + INTEGERS)
        self.width = self.size(4)
        self.row = self.one_of([(), (self.width,), (2, self.width)])

    def one_of(self, options):
        return options[self.random.integers(len(options))]

    def size(self, most, least=1):
        return int(self.random.integers(least, most + 1))

    def sizes(self, count, most, least=1):
        return [self.size(most, least) for _ in range(count)]

    def others(self, longest=3):
        """Other lengths for as many sequences."""
        return self.random.integers(0, longest + 1, self.count)

    def dense(self, *shape, dtype=None):
        return (self.random.integers(-8, 9, shape) / 4).astype(dtype or self.float)

    def packed(self, *row, lengths=None, dtype=None, deep=False):
        lod = [np.cumsum([0, *(self.lengths if lengths is None else lengths)])]
        for _ in range(self.size(2, 0) if deep else 0):
            total = len(lod[0]) - 1
            lod.insert(0, [0, *sorted(self.sizes(2, total, 0)), total])
        return ragged(self.dense(int(lod[-1][-1]), *row, dtype=dtype), *lod)

    def steps(self, **more):
        return self.packed(*self.row, dtype=self.number, **more)

    def words(self, **more):
        """Ids from 0 to 2."""
        x = self.packed(1, dtype=self.integer, **more)
        return ragged(np.abs(x.data), *x.lod)

    def padded(self, *row, dtype):
        return self.dense(self.count, int(self.lengths.max(initial=0)) + 1, *row, dtype=dtype)

    def matrices(self, channels):
        heights = self.others()
        x = self.packed(1, lengths=channels * heights * self.lengths)
        return {"X": x, "ROW": self.packed(1, lengths=heights), "COLUMN": self.packed(1)}


def maxout(d):
    groups, axis, shape = d.size(3), d.one_of([1, -1]), [d.count, *d.sizes(3, 3)]
    shape[axis] *= groups
    return case("maxout", X=d.dense(*shape), groups=groups, axis=axis, dynamic="all")


def conv2d(d):
    groups, channels = d.sizes(2, 3)
    return case(
        "conv2d",
        Input=d.dense(d.size(3), groups * channels, *d.sizes(2, 9, 5)),
        Filter=weight(d.dense(groups * d.size(2), channels, *d.sizes(2, 3))),
        groups=groups,
        strides=d.sizes(2, 3),
        dilations=d.sizes(2, 2),
        paddings=d.sizes(d.one_of([2, 4]), 2, 0),
        padding_algorithm=d.one_of(["EXPLICIT", "SAME", "VALID"]),
        dynamic=(0, 2, 3),
    )


def anchor_generator(d):
    return case(
        "anchor_generator",
        Input=d.dense(*d.sizes(4, 4)),
        anchor_sizes=d.sizes(d.size(3), 128, 8),
        aspect_ratios=[ratio / 4 for ratio in d.sizes(d.size(3), 12)],
        variances=[0.1, 0.1, 0.2, 0.2],
        stride=d.sizes(2, 32, 4),
        dynamic="all",
    )


def pool(kind):
    return lambda d: case(
        "sequence_pool", X=d.packed(*d.row, deep=True), pooltype=kind, pad_value=3
    )


def pool_grad(kind):
    return lambda d: case(
        "sequence_pool_grad",
        X=d.packed(*d.row, deep=True),
        Out_GRAD=d.dense(d.count, *d.row),
        pooltype=kind,
    )


def sequence_conv(d):
    start, length = d.size(3, -4), d.size(4)
    return case(
        "sequence_conv",
        X=d.packed(d.width),
        Filter=d.dense(length * d.width, 2),
        PaddingData=d.dense(max(-start, 0) + max(start + length - 1, 0), d.width),
        paddingTrainable=d.one_of([False, True]),
        contextStart=start,
        contextLength=length,
        dynamic="all",
    )


def sequence_slice(d):
    starts, ends = np.sort(d.random.integers(0, d.lengths + 1, (2, d.count)), axis=0)
    return case("sequence_slice", X=d.steps(), Offset=starts, Length=ends - starts)


def var_conv_2d(d):
    names = ("InputChannel", "OutputChannel", "KernelH", "KernelW", "StrideH", "StrideW")
    sizes = d.sizes(6, 3)
    channels, filters, height, width = sizes[:4]
    w = weight(d.dense(filters, channels * height * width))
    return case("var_conv_2d", **d.matrices(channels), W=w, **dict(zip(names, sizes, strict=True)))


# These are quick on long sequences too.
PACKED_OPS = {
    **{f"pool_{kind}": pool(kind) for kind in POOLS},
    **{f"pool_grad_{kind}": pool_grad(kind) for kind in POOLS},
    "avg_pool": lambda d: case("sequence_avg_pool", X=d.packed(*d.row), dynamic="all"),
    "softmax": lambda d: case("sequence_softmax", X=d.packed(1, deep=True)),
    "softmax_grad": lambda d: case(
        "sequence_softmax_grad", X=d.packed(1), Out=d.packed(1), Out_GRAD=d.packed(1)
    ),
    "concat": lambda d: case(
        "sequence_concat", X=[d.steps(), *(d.steps(lengths=d.others()) for _ in range(d.size(4)))]
    ),
    "conv": sequence_conv,
    "enumerate": lambda d: case("sequence_enumerate", X=d.words(), win_size=d.size(5), pad_value=7),
    "erase": lambda d: case("sequence_erase", X=d.words(deep=True), tokens=d.sizes(2, 3, 0)),
    "expand": lambda d: case(
        "sequence_expand", X=d.steps(), Y=d.words(lengths=d.others(), deep=True), dynamic="all"
    ),
    "expand_as": lambda d: case(
        "sequence_expand_as", X=d.dense(d.count, *d.row, dtype=d.number), Y=d.words()
    ),
    "reshape": lambda d: case(
        "sequence_reshape", X=d.packed(6, dtype=d.number), new_dim=d.size(3), dynamic="all"
    ),
    "reverse": lambda d: case("sequence_reverse", X=d.steps(), dynamic="all"),
    "scatter": lambda d: case(
        "sequence_scatter",
        X=d.dense(d.count, 3, dtype=d.number),
        Ids=d.words(),
        Updates=d.packed(1, dtype=d.number),
        dynamic="all",
    ),
    "slice": sequence_slice,
    "topk_avg_pooling": lambda d: case(
        "sequence_topk_avg_pooling", **d.matrices(2), channel_num=2, topks=sorted(d.sizes(3, 6))
    ),
    "ctc_align": lambda d: case("ctc_align", Input=d.words(deep=True), fetch={"Output": 1}),
    "row_conv": lambda d: case("row_conv", X=d.packed(d.width), Filter=d.dense(d.size(4), d.width)),
    "position_encoding": lambda d: case("add_position_encoding", X=d.packed(2 * d.width)),
    "embedding_pool": lambda d: case(
        "fused_embedding_seq_pool", Ids=d.words(), W=d.dense(3, d.width), padding_idx=1
    ),
    "match_matrix": lambda d: case(
        "match_matrix_tensor",
        X=d.packed(d.width),
        Y=d.packed(d.width, lengths=d.others(20)),
        W=d.dense(d.width, 2, d.width),
        dim_t=2,
    ),
    "var_conv_2d": var_conv_2d,
}
OPS = {
    **PACKED_OPS,
    "edit_distance": lambda d: case(
        "edit_distance", Hyps=d.words(), Refs=d.words(lengths=d.others(12))
    ),
    "maxout": maxout,
    "conv2d": conv2d,
    "anchor_generator": anchor_generator,
    "mask": lambda d: case("sequence_mask", X=d.lengths, maxlen=d.size(4, -1), out_dtype=d.number),
    "pad": lambda d: case("sequence_pad", X=d.steps(), PadValue=d.dense(1, dtype=d.number)),
    "unpad": lambda d: case(
        "sequence_unpad", X=d.padded(*d.row, dtype=d.number), Length=d.lengths, dynamic="all"
    ),
    "ctc_align_padded": lambda d: case(
        "ctc_align", Input=d.padded(dtype=d.integer), InputLength=d.lengths, dynamic="all"
    ),
}


def session_for(example, mode, threads=1):
    model = build(example.program(True), target_for(portable=mode == "portable")).whole()
    return session(model, mode, threads)


@pytest.mark.parametrize("seed", range(len(BATCHES)))
@pytest.mark.parametrize("name", OPS)
def test_every_way_of_running_agrees_with_the_reference(name, seed):
    check(OPS[name](Draw(seed)))


@pytest.mark.parametrize("name", PACKED_OPS)
def test_four_threads_agree_with_one_on_long_sequences(name):
    example = PACKED_OPS[name](Draw(0, [20_000, 0, 3, 9_000]))
    expected = evaluate(example.program(True), example.feeds)
    for mode in MODES if example.name.startswith("sequence_") else ("plain",):
        alone = run(session_for(example, mode), example.feeds)
        threaded = session_for(example, mode, threads=4)
        for _ in range(3):
            for output, got in run(threaded, example.feeds).items():
                assert_close(got, alone[output], f"{output}, {mode}")
                np.testing.assert_allclose(got, expected[output], rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("kind", ["SUM", "AVERAGE", "SQRT", "MAX"])
def test_a_batch_too_large_to_pad_is_pooled_in_blocks(kind):
    lengths = [0, 3, 2000, 0, *[7] * 1000, 1, 3, 0]
    x = Draw(0, lengths).packed(40, dtype="float32")
    x.data[1, 0] = np.inf
    check(case("sequence_pool", X=x, pooltype=kind, pad_value=3))


@pytest.mark.parametrize("offset", [0, 29, -29, 200, -200])
def test_softmax_does_not_depend_on_the_size_of_its_numbers(offset):
    x = ragged([offset, offset + 1.0, 0.0], [0, 2, 2, 3])
    check(case("sequence_softmax", X=x, want=array([0.26894142, 0.73105858, 1.0])))


PAIR = ragged(floats(3, 1), [0, 2, 3])
TRIPLE = ragged(floats(3, 1), [0, 1, 2, 3])
WORDS = ragged([[0], [2], [1]], [0, 2, 3])
BAD_DATA = {
    "longer than padded_length": case("sequence_pad", X=PAIR, PadValue=floats(1), padded_length=1),
    "from 0 to the padded": case("sequence_unpad", X=floats(2, 3), Length=array([4, 1])),
    "must be from 0 to": case("sequence_unpad", X=floats(2, 3), Length=array([-1, 1])),
    "InputLength must be": case("ctc_align", Input=array([[1, 2]]), InputLength=array([3])),
    "a slice is outside": case(
        "sequence_slice", X=PAIR, Offset=array([1, 0]), Length=array([2, 1])
    ),
    "outside its sequence": case(
        "sequence_slice", X=PAIR, Offset=array([1, 0]), Length=array([2**63 - 1, 1])
    ),
    "a number for each sequence": case(
        "sequence_slice", X=PAIR, Offset=array([0]), Length=array([1])
    ),
    "each X must have as many": case("sequence_concat", X=[PAIR, TRIPLE]),
    "X and Y must have as many": case("sequence_expand", X=PAIR, Y=TRIPLE),
    "a row for each sequence of Y": case("sequence_expand_as", X=floats(1, 1), Y=PAIR),
    "whole rows of new_dim": case("sequence_reshape", X=PAIR, new_dim=3),
    "outside a row of X": case("sequence_scatter", X=floats(2, 2), Ids=WORDS, Updates=PAIR),
    "each sequence of Ids": case("sequence_scatter", X=floats(1, 3), Ids=WORDS, Updates=PAIR),
    "each sequence of X must have": case(
        "sequence_topk_avg_pooling", X=PAIR, ROW=PAIR, COLUMN=PAIR, topks=[1], channel_num=1
    ),
    "ROW and COLUMN must have": case(
        "var_conv_2d", X=PAIR, ROW=PAIR, COLUMN=TRIPLE, W=weight([[1.0]])
    ),
    "by an empty reference": case(
        "edit_distance", Hyps=WORDS, Refs=ragged([[1]], [0, 0, 1]), normalized=True
    ),
    "offsets must start at 0": case("lod_reset", X=PAIR, Y=array([0, 2, 1, 3], "int32")),
    "the LoD of Y must end": case("lod_reset", X=floats(2, 1), Y=PAIR),
    "an id is negative": case("lookup_table_v2", Ids=array([-1]), W=weight(floats(3, 2))),
}


@pytest.mark.parametrize("message", BAD_DATA)
def test_data_that_paddle_rejects_is_an_error_that_says_why(message):
    example = BAD_DATA[message]
    with pytest.raises(paddleops.Error):
        evaluate(example.program(True), example.feeds)
    for mode in MODES:
        runner = session_for(example, mode)
        with pytest.raises(Exception, match=message):
            run(runner, example.feeds)
