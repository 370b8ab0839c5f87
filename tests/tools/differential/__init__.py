"""Random programs, for the faults that arise between ops. `__main__.py` runs large batches."""

import contextlib

from tools.differential import dense_steps, idioms, layout_steps, lod_steps
from tools.differential.chain import Chain, Misfit

STEPS = [*dense_steps.STEPS, *layout_steps.STEPS, *idioms.STEPS]
ATTEMPTS = 60


def generate(seed, with_lod=False):
    """The same seed gives the same chain, for as long as the steps stay the same."""
    chain = Chain(seed)
    steps = STEPS + lod_steps.STEPS * 2 if with_lod else STEPS
    chain.tensors.append(lod_steps.ragged_feed(chain) if with_lod else chain.any_feed())
    # A few kinds of step, often repeated, meet each other more than all kinds would.
    steps = chain.random.sample(steps, chain.pick(4, 8, 16))
    length = chain.between(3, 14)
    for attempt in range(ATTEMPTS):
        with contextlib.suppress(Misfit):
            chain.attempt(chain.pick(*steps if attempt < ATTEMPTS / 2 else STEPS))
        if len(chain.ops) >= length:
            break
    return chain
