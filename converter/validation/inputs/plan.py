"""The choices behind made-up inputs: a size for each dynamic dimension, a style for each feed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from paddleops.converter.base.dtypes import is_float
from paddleops.converter.program.ir import Feed, lod_name

# One row per trial. Image sizes are multiples of 64, for feature pyramids; the other lengths
# have many divisors, for groups and reshapes.
SIZES = (
    {"batch": 2, "rows": 24, "other rows": 12, "steps": 12, "height": 128, "width": 192},
    {"batch": 3, "rows": 36, "other rows": 48, "steps": 24, "height": 64, "width": 128},
    {"batch": 1, "rows": 12, "other rows": 24, "steps": 6, "height": 192, "width": 128},
)

Choice = int | str  # a size, or a key of SIZES


@dataclass(frozen=True)
class Plan:
    # By the name of a dimension; and under `x.lod0`, the number of x's sequences.
    choices: Mapping[str, Choice]
    # By feed: 0 for the likeliest numbers, and others for when a model rejects those.
    styles: Mapping[str, int] = field(default_factory=dict)
    sizes: Mapping[str, int] = field(default_factory=lambda: SIZES[0])

    def size(self, dim: int | str) -> int:
        choice = dim if isinstance(dim, int) else self.choices[dim]
        return choice if isinstance(choice, int) else self.sizes[choice]

    def shape(self, feed: Feed) -> tuple[int, ...]:
        return tuple(map(self.size, feed.shape))


def choices_of(feed: Feed) -> list[str]:
    dims = [dim for dim in feed.shape if isinstance(dim, str)]
    return [*dims, lod_name(feed.name, 0)] if feed.lod_level else dims


def channel_axis(feed: Feed) -> int | None:
    """Where a feed that may be a batch of pictures has its colours."""
    if len(feed.shape) != 4 or not (is_float(feed.dtype) or feed.dtype == "uint8"):
        return None
    for axis in (1, 3):
        if feed.shape[axis] in (1, 2, 3, 4):
            return axis
    return 1 if isinstance(feed.shape[1], str) and isinstance(feed.shape[3], str) else None


def dims_alike(feeds: Sequence[Feed], dim: str) -> list[str]:
    """The dimension, and the same one of each feed that has its type, as a layer's caches do."""
    return [
        twin
        for feed in feeds
        for axis, own in enumerate(feed.shape)
        if own == dim
        for other in feeds
        if (other.dtype, len(other.shape)) == (feed.dtype, len(feed.shape))
        and isinstance(twin := other.shape[axis], str)
    ] or [dim]


def likely_plans(feeds: tuple[Feed, ...]) -> list[Plan]:
    """Ragged feeds that differ; then that are alike; then with a dense row for each ragged one."""
    ragged = [feed for feed in feeds if feed.lod_level]
    plans: list[Plan] = []
    for later_rows, dense_rows in (("other rows", "batch"), ("rows", "batch"), ("rows", "rows")):
        choices: dict[str, Choice] = {lod_name(feed.name, 0): "batch" for feed in ragged}
        for feed in [*ragged, *(feed for feed in feeds if not feed.lod_level)]:
            rows = dense_rows if not feed.lod_level else "rows" if feed is ragged[0] else later_rows
            for dim, choice in zip(feed.shape, _likely(feed, rows), strict=False):
                if isinstance(dim, str):
                    choices.setdefault(dim, choice)
        if not plans or (ragged and Plan(choices) not in plans):
            plans.append(Plan(choices))
    # What looks like a picture may have to match a feed that does not.
    plain = {dim: "steps" for feed in feeds for dim in feed.shape[1:] if isinstance(dim, str)}
    return [*plans, Plan({**plans[-1].choices, **plain})] if len(feeds) > 1 else plans


def _likely(feed: Feed, rows: str) -> list[Choice]:
    match channel_axis(feed):
        case 1:
            return [rows, 3, "height", "width"]
        case 3:
            return [rows, "height", "width", 3]
    return [rows, *["steps"] * len(feed.shape)]
