"""What the fused ops need beyond the plain ones."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged, offsets_of


@computes("rows_as_sequences")
def rows_as_sequences(x: Array) -> Ragged:
    return Ragged(x, (offsets_of(np.ones(len(x))),))
