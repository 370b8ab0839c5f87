"""Tell a training program from a model that only computes gradients."""

from collections.abc import Iterable

from paddleops.converter.base.errors import require
from paddleops.converter.formats.sniffing import EXPORT_ADVICE

_OPTIMISERS = frozenset(
    {"adadelta", "adagrad", "adam", "adamax", "adamw", "asgd", "decayed_adagrad", "dpsgd", "ftrl"}
    | {"lamb", "lars_momentum", "merged_adam", "merged_momentum", "momentum", "nadam", "radam"}
    | {"rmsprop", "rprop", "sgd"}
)


def require_no_optimiser(op_types: Iterable[str]) -> None:
    optimisers = ", ".join(sorted(_OPTIMISERS.intersection(op_types)))
    require(
        not optimisers,
        f"it is a training program: it has the optimiser {optimisers}. {EXPORT_ADVICE}",
    )
