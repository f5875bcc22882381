"""Sets of time as sorted rows of start and end. A span holds its start and not its end."""

import numpy as np

from ...pipeline.signals import Flags, Floats


def spans_of(seconds: Flags) -> Floats:
    return np.flatnonzero(np.diff(seconds, prepend=False, append=False)).astype(np.float64).reshape(-1, 2)


def seconds_in(spans: Floats, count: int) -> Flags:
    """For each whole second from 0, whether it lies in a span."""
    inside: Flags = np.searchsorted(spans.ravel(), np.arange(count), side="right") % 2 == 1
    return inside


def joined(spans: Floats, gap_s: float = 0.0) -> Floats:
    """With spans that touch, overlap or are less than `gap_s` apart made one."""
    if not len(spans):
        return spans
    spans = spans[np.argsort(spans[:, 0], kind="stable")]
    ends = np.maximum.accumulate(spans[:, 1])
    gaps = (spans[1:, 0] - ends[:-1]).round(9)
    apart = (gaps >= gap_s) & (gaps > 0)
    return np.column_stack([spans[np.append(True, apart), 0], ends[np.append(apart, True)]])


def overlap(spans: Floats, others: Floats) -> Floats:
    pieces = np.concatenate([np.empty((0, 2)), *(np.clip(spans, start, end) for start, end in others)])
    return pieces[pieces[:, 0] < pieces[:, 1]]
