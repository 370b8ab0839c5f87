"""What the rest of the converter must know about an op, declared where it is lowered:

    @lowers("floor", keeps_lod="x", takes_any_rank=True, discontinuous=True)

`keeps_lod` names the operand whose LoD the first result takes, row for row. It is part of the
signature, so the reference declares it too. Every other keyword is a field below.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from paddleops.converter.ops.overloads import Overload

NearZero = Literal[
    "reads_sign",  # -0.0 and 0.0 give different results, as in 1 / x. It also magnifies.
    "magnifies",  # a small absolute error becomes a large one, as in log, or reorders, as in topk
    "drops_sign",  # the sign of a zero is lost, as in x + y
    "sums",  # it adds many terms, among which the small ones are lost, as in matmul
    "flat",  # any two numbers near zero give the same result, as in exp
]
ExactFor = Literal[
    "digits",  # the result reaches an op that magnifies
    "scores",  # the same, or it reaches an output as a probability
    "zero_sign",  # the result is an output, or reaches an op that reads the sign of a zero
]
Role = Literal[
    "ids",  # row numbers in the op's table
    "sorted",  # in ascending order
    "tied",  # the op does nothing unless some elements equal those of another operand
    "row_offsets",  # offsets into the rows of a tensor
    "box_offsets",  # offsets into a list of boxes
    "positive_definite",  # symmetric matrices with eigenvalues above 0
    "pivots",  # row numbers from 1, none above their count
    "rnn_states",  # an RNN's initial states
]


@dataclass(frozen=True)
class Traits:
    # For conversion.
    internal: bool = False  # we add it; no Paddle has it, so `paddleops ops` leaves it out
    takes_any_rank: bool = False  # it can be lowered without knowing its operands' ranks
    fixes_rank: bool = False  # the same, and its result's rank does not depend on theirs
    reads_only_shape: bool = False  # its result does not depend on its operand's elements
    multiclass_nms: bool = False  # --drop-nms cuts before it, at `bboxes` and `scores`
    on_complex: Overload | None = None  # from `overloads`; without one, complex is refused

    # For choosing between a fast form and an exact one, in `export/exact_forms.py`.
    near_zero: NearZero | None = None  # what it does with an operand that is near zero
    gives_probabilities: bool = False  # a product with its result is a gate
    exact_for: ExactFor | None = None  # where its lowering gets the hint `exact`

    # For `validate`.
    random: bool = False  # two runs give different numbers
    random_unless: str = ""  # the same, unless the attribute of this name is set
    # The least error in an operand can change the result altogether, as in floor or an NMS.
    # An op that makes integers or booleans of floats need not say so.
    discontinuous: bool = False
    quantizes: bool = False  # or dequantizes
    compares: bool = False  # it only compares its operands, so no rounding excuses a difference
    may_copy: bool = False  # with some attributes its result is its operand, and it has no node
    rearranges: bool = False  # its result holds its data operand's numbers, so `roles` reach back
    gives_detections: bool = False  # its first result is the boxes that it kept
    roles: Mapping[str, Role] = field(default_factory=dict)  # by operand, for made-up inputs

    def __post_init__(self) -> None:
        assert self.near_zero in (None, *get_args(NearZero)), f"no near_zero {self.near_zero!r}"
        assert self.exact_for in (None, *get_args(ExactFor)), f"no exact_for {self.exact_for!r}"
        assert set(self.roles.values()) <= set(get_args(Role)), f"an unknown role in {self.roles}"
