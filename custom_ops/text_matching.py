"""Ops on the matrix that matches each word of one text with each word of another."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.custom_ops.offsets import first_maxima, lengths_of, offsets_of, runs
from paddleops.custom_ops.registration import implements


@implements("SequenceTopkAvgPooling")
def topk_avg_pooling(
    x: Array, row_offsets: Array, column_offsets: Array, topks: Array, channels: Array
) -> Array:
    heights = lengths_of(row_offsets)
    widths = np.repeat(lengths_of(column_offsets), heights * channels)
    offsets, remaining = offsets_of(widths), x[:, None].copy()
    sums = np.zeros((len(widths), len(topks)), x.dtype)
    for taken in range(min(topks.max(), widths.max(initial=0))):
        places = first_maxima(remaining, offsets)[:, 0]
        counts = (taken < widths[widths > 0, None]) & (taken < topks)
        sums[widths > 0] += np.where(counts, remaining[places], 0)
        remaining[places] = -np.inf
    # X has a sample's lines channel by channel, and the result has them row by row.
    lines = runs(row_offsets[:-1] * channels, heights)[:, None]
    lines = lines + np.outer(np.repeat(heights, heights), np.arange(int(channels)))
    return (sums / topks)[lines].reshape(len(lines), int(channels) * len(topks))
