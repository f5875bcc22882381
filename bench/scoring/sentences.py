"""Limits and changes as sentences, with units."""

from ...scenarios.limits import Limit
from ...scenarios.metrics import METRICS, STATE_NAMES, Metric
from .checks import Difference
from .differences import COMPARED, DELAY, MISS_S, miss_in_words

# A metric that is not here goes by its label.
_NOUNS = {
    "episodes": "the number of episodes",
    "detected": "the number of episodes with a warning",
    "in_time": "the number of episodes warned in time",
    "censored": "the number of episodes that began too late to count",
    "in_time_rate": "the share of episodes warned in time",
    "episodes_with_departure": "the number of episodes with a lane departure",
    "warned_before_departure": "the number of episodes warned before a lane departure",
    "warned_before_departure_rate": "the share of episodes warned before their lane departure",
    "alert_hours": "the alert time",
    "false_alarms": "the number of false alarms",
    "false_alarms_per_hour": "the rate of false alarms",
    "alarm_share_of_alert_time": "the share of alert time in alarm",
    "signal_lost_share": "the share of the signal that was lost",
    "auc": "the AUC",
    DELAY.name: "the delay of the warnings",
    "closure_hours": "the time in which states are scored",
    "microsleep_alarmed": "the number of microsleeps with the alarm on",
    "microsleep_alarmed_rate": "the share of microsleeps with the alarm on",
    "microsleep_alarmed_by_chance": "the share of microsleeps with the alarm on by chance",
}
_STATE_NOUNS = {
    "closures": 'the number of closures that qualify as "{}"',
    "detected": 'the number of closures detected as "{}"',
    "detected_rate": 'the share detected of "{}"',
    "latency_median_s": 'the median latency of "{}"',
    "latency_p90_s": 'the 90th percentile of the latency of "{}"',
    "false_events": 'the number of false "{}" events',
    "false_per_hour": 'the rate of false "{}" events',
}
_NOUNS |= {f"{state}_{name}": noun.format(state) for state in STATE_NAMES for name, noun in _STATE_NOUNS.items()}
_UNITS = {"count": "", "area": "", "hours": " h", "share": "%", "seconds": " s", "per hour": " an hour"}
_DEMANDS = {"<=": "at most", ">=": "at least", "==": "exactly", "<": "under", ">": "over"}


def subject_words(metric: Metric, scenario: str | None = None) -> str:
    """The start of a sentence about the metric: "In night, the rate of false alarms"."""
    noun = _NOUNS.get(metric.name, f"the {metric.label.lower()}")
    return f"In {scenario}, {noun}" if scenario else noun[0].upper() + noun[1:]


def amount(metric: Metric, value: float, digits: int = 3) -> str:
    return _number(100 * value if metric.unit == "share" else value, digits) + _UNITS[metric.unit]


def change_amount(metric: Metric, change: float, sign: str = "+") -> str:
    """A share changes by points, not by percent."""
    if words := miss_in_words(change):
        return words
    sign = sign if round(change, 9) > 0 else ""
    if metric.unit == "share":
        points = _number(100 * change)
        return f"{sign}{points} {'point' if points.lstrip('-') == '1' else 'points'}"
    return sign + amount(metric, change)


def limit_sentence(limit: Limit, value: float | None, why_undefined: str) -> str:
    metric = METRICS[limit.metric]
    found = f"undefined, as {why_undefined}" if why_undefined else "undefined"
    if value is not None:
        # With as many digits as tell it from the limit, so that a near miss does not read as a hit.
        telling = (n for n in range(3, 13) if amount(metric, value, n) != amount(metric, limit.value, n))
        found = amount(metric, value, next(telling, 3))
    demand = f"{_DEMANDS[limit.sign]} {amount(metric, limit.value, 12)}"
    return f"{subject_words(metric, limit.scenario)} is {found}. It must be {demand}."


def change_sentence(difference: Difference, tolerance: float, latencies_s: tuple[float, float] | None) -> str:
    """`latencies_s` are the medians before and after over the episodes that both runs detect, if there are any."""
    metric = COMPARED[difference.metric]
    low, high = (change_amount(metric, end) for end in difference.interval)
    interval = "" if low == high else f" (interval: {low} to {high})"
    if metric is DELAY and latencies_s:
        where = f"In {difference.scenario}, warnings" if difference.scenario else "Warnings"
        how = f"{amount(DELAY, abs(difference.change))} {'earlier' if difference.change < 0 else 'later'}"
        before, after = (amount(DELAY, each) for each in latencies_s)
        what = f"{where} typically come {how} than in the baseline run{interval}: "
        what += f"where both runs warn, the median latency went from {before} to {after}"
    else:
        before, after = ("a miss" if x is None else amount(metric, x) for x in (difference.before, difference.after))
        what = f"{subject_words(metric, difference.scenario)} went from {before} in the baseline run to {after}"
        if abs(difference.change) < MISS_S:
            what += f", a change of {change_amount(metric, difference.change)}{interval}"
    return f"{what}. The tolerance is {change_amount(metric, tolerance, sign='')}."


def _number(value: float, digits: int = 3) -> str:
    """To this many significant digits or to the whole number, and never with an exponent."""
    value = round(value, 10) + 0.0
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return f"{float(f'{value:.{digits}g}'):,.10f}".rstrip("0").rstrip(".")
