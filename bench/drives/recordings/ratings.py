"""From ratings at any times to the true KSS of each second. Time that no rating speaks for has none."""

import numpy as np

from ....pipeline.signals import Flags, Floats
from ...scoring.spans import seconds_in, spans_of
from .pauses import SHORTEST_GAP_S

REACH_S = 900  # a rating speaks for this long before and after it, where no line joins it to another
HOLE_S, HOLE_INTERVALS = 3600, 10  # no line joins ratings that are further apart than this, and this many intervals
REPORTS_APART_S = 30  # ratings that come faster are a trace of the truth, not something that the driver said


def true_kss(time_s: Floats, kss: Floats, seconds: int) -> Floats:
    """The KSS of each second from 0, on straight lines between the ratings, and NaN where none speaks for it.

    `kss` is NaN in a row without a rating. A single rating speaks for the whole drive.
    """
    rated = ~np.isnan(kss)
    values: Floats = np.interp(np.arange(seconds), time_s[rated], kss[rated])
    if np.ptp(time_s[rated]) > 0:
        values[seconds_in(_out_of_reach(time_s[rated]), seconds)] = np.nan
        values[seconds_in(_left_blank(time_s, rated), seconds)] = np.nan
    return values


def self_reports(time_s: Floats, kss: Floats, end_s: float) -> Floats:
    """Rows of time and KSS for what the driver said during a drive that ends at `end_s`."""
    reports: Floats = np.column_stack([time_s, kss])[~np.isnan(kss)]
    said_s = reports[:, 0]
    if len(said_s) > 1 and np.median(np.diff(said_s)) < REPORTS_APART_S:
        return np.empty((0, 2))
    return reports[(said_s >= 0) & (said_s <= end_s + 1)]


def unscored_notices(unscored: Flags, paused: Flags | None = None) -> list[str]:
    """How many of these seconds are left out, why and where. Those that are not `paused` lack a rating."""
    if paused is None:
        paused = np.zeros_like(unscored)
    causes = {"the recording pauses": paused, "no rating speaks for it": unscored & ~paused}
    notices = []
    for cause, seconds in causes.items():
        if seconds.any():
            places = [f"{start_s:.0f} to {end_s:.0f} s" for start_s, end_s in spans_of(seconds).tolist()]
            if len(places) > 3:
                places[3:] = [f"and {len(places) - 3} more"]
            length = f"{seconds.sum() / 60:.4g} of {len(seconds) / 60:.4g} min"
            notices.append(f"time is not scored where {cause}: {length} ({', '.join(places)})")
    return notices


def _out_of_reach(rated_s: Floats) -> Floats:
    """The spans before the first rating, after the last and in holes, less what the nearest rating reaches."""
    intervals_s = np.diff(rated_s)
    usual_s = np.quantile(intervals_s, 0.75)  # high, as a curve that is written by its corners has steps of no length
    others_s = np.sort(intervals_s)[:-1]
    if len(others_s) > 1 and others_s[-1] <= 2 * others_s[0]:  # a few regular ratings, whose quartile a hole would lift
        usual_s = others_s[-1]
    holes = np.flatnonzero(intervals_s > max(HOLE_S, HOLE_INTERVALS * usual_s))
    starts_s = np.concatenate([[-np.inf], rated_s[holes], rated_s[-1:]])
    ends_s = np.concatenate([rated_s[:1], rated_s[holes + 1], [np.inf]])
    return np.column_stack([starts_s + REACH_S, ends_s - REACH_S])


def _left_blank(time_s: Floats, rated: Flags) -> Floats:
    """The spans that a trace with a rating each second, such as an export has, leaves blank at its ends or for long."""
    if not np.allclose(np.diff(time_s), 1) or np.median(np.diff(np.flatnonzero(rated))) > 1:
        return np.empty((0, 2))
    blank = spans_of(~rated)
    blank[blank == 0] = -np.inf
    blank[blank == len(rated)] = np.inf
    spans: Floats = time_s[0] + blank[blank[:, 1] - blank[:, 0] >= SHORTEST_GAP_S]
    return spans
