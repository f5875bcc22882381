"""Sets of time as sorted rows of start and end that do not overlap. A span holds its start and not its end."""

import numpy as np
from numpy.typing import NDArray

from ...pipeline.signals import Flags, Floats


def spans_of(seconds: Flags) -> Floats:
    """The first index of each run of True, and the index after its last."""
    return np.flatnonzero(np.diff(seconds, prepend=False, append=False)).astype(np.float64).reshape(-1, 2)


def seconds_in(spans: Floats, count: int) -> Flags:
    """For each whole second from 0, whether it lies in a span."""
    inside: Flags = np.searchsorted(spans.ravel(), np.arange(count), side="right") % 2 == 1
    return inside


def joined(spans: Floats, gap_s: float = 0.0) -> Floats:
    """A set made from spans in any order. Those that touch, overlap or are less than `gap_s` apart become one."""
    if not len(spans):
        return spans
    spans = spans[np.argsort(spans[:, 0], kind="stable")]
    ends = np.maximum.accumulate(spans[:, 1])
    gaps = (spans[1:, 0] - ends[:-1]).round(9)
    apart = (gaps >= gap_s) & (gaps > 0)
    return np.column_stack([spans[np.append(True, apart), 0], ends[np.append(apart, True)]])


def overlap(spans: Floats, others: Floats) -> Floats:
    """The time that lies in both sets, with a row for each pair of spans that meet."""
    first = np.searchsorted(others[:, 1], spans[:, 0], side="right")  # the first of the others that each span meets
    counts = np.maximum(np.searchsorted(others[:, 0], spans[:, 1], side="left") - first, 0)
    ours = np.repeat(spans, counts, axis=0)
    theirs = others[np.arange(len(ours)) + np.repeat(first - (np.cumsum(counts) - counts), counts)]
    pieces: Floats = np.column_stack([np.maximum(ours[:, 0], theirs[:, 0]), np.minimum(ours[:, 1], theirs[:, 1])])
    return pieces[pieces[:, 0] < pieces[:, 1]]


def piece_counts(spans: Floats, longest_s: float) -> NDArray[np.int64]:
    """For each span, into how many pieces of at most this length it falls."""
    lengths_s = (spans[:, 1] - spans[:, 0]).round(9)
    return np.maximum(np.ceil(lengths_s / longest_s), 1).astype(np.int64)


def in_pieces(spans: Floats, longest_s: float) -> Floats:
    """The same time, with each longer span cut into pieces of this length and a rest."""
    counts = piece_counts(spans, longest_s)
    starts_s, ends_s = np.repeat(spans, counts, axis=0).T
    starts_s = starts_s + longest_s * (np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts))
    return np.column_stack([starts_s, np.minimum(starts_s + longest_s, ends_s)])
