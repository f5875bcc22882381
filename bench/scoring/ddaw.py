"""A verdict in the style of EU 2021/1341 (DDAW), from self-reported KSS. It is no evidence for type approval.

A warning is a true positive if the rating before or after it is 7 or more, and the rest of that drive is ignored. A
rise to 8 without a warning is a false negative, unless the next rating is 7 (an outlier) or less (excluded). Warm-up is
the learning phase. Ratings given under an activation speed still count.

The lower bound is the mean less 1.645 SD. The regulation may mean the bound of the mean, which is more lenient; the
report shows both, and the stricter decides.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Literal

import numpy as np

from ...pipeline.signals import Floats
from .results import Ddaw
from .spans import overlap
from .truth import levels

Finding = Literal["true_positive", "false_negative", "outlier", "excluded", "unscorable", "no_event"]

MIN_PEOPLE = 10
MAX_LEARNING_S = 1800.0
LONG_INTERVAL_S = 900.0
MEAN_LIMIT, BOUND_LIMIT = 40.0, 20.0  # percent, in a simulator
Z_90 = 1.645


def finding_in_scored_time(scored_spans: Floats, reports: Floats, alarms: Floats, learning_s: float) -> Finding:
    """What a drive counts as, by the first of its scored spans that has an event. Nothing carries across a pause."""
    alarms = overlap(alarms, scored_spans)
    undecided: Finding = "no_event"
    for start_s, end_s in scored_spans.tolist():
        said = reports[(reports[:, 0] >= start_s - 1) & (reports[:, 0] <= end_s + 1)]
        first, last = np.searchsorted(alarms[:, 0], [start_s, end_s])
        found = finding(said, alarms[first:last], learning_s)
        if found in ("true_positive", "false_negative", "excluded"):
            return found
        if found != "no_event":
            undecided = found
    return undecided


def finding(reports: Floats, alarms: Floats, learning_s: float) -> Finding:
    """What one drive counts as. `reports` has rows of time and KSS; an alarm warns for as long as it is on."""
    learning_s = min(learning_s, MAX_LEARNING_S)
    time_s, kss = np.append(reports[:, 0], np.inf), levels(reports[:, 1]).tolist()

    from_s, until_s = np.maximum(time_s[:-1], learning_s), time_s[1:]
    begun, over = np.searchsorted(alarms[:, 0], until_s), np.searchsorted(alarms[:, 1], from_s, side="right")
    warned = (from_s < until_s) & (begun > over)  # from each rating to the next

    so_far: Finding = "no_event"
    for index, before in enumerate(kss):
        ahead = kss[index + 1 : index + 3]
        if warned[index] and max([before, *ahead[:1]]) >= 7:
            return "true_positive"
        if ahead and before < 8 <= ahead[0] and time_s[index + 1] > learning_s and not warned[index + 1]:
            if ahead[-1] != 7:
                return "false_negative" if ahead[-1] >= 8 else "excluded"
            so_far = "outlier"
    return "unscorable" if so_far == "no_event" and max(kss, default=0) >= 8 else so_far


def verdict(findings: Sequence[tuple[Hashable, Finding]], interval_s: float, road: bool = False) -> Ddaw:
    """`findings` pairs each drive's with its driver."""
    events = defaultdict(list)
    for person, found in findings:
        if found in ("true_positive", "false_negative"):
            events[person].append(100.0 * (found == "true_positive"))
    shift = 5.0 * ((interval_s > LONG_INTERVAL_S) - road)
    result = Ddaw(
        findings=dict(Counter(found for _, found in findings)),
        people=len(events),
        on_road=road,
        mean_limit=MEAN_LIMIT + shift,
        bound_limit=BOUND_LIMIT + shift / 2,
    )
    if not events:
        return result
    sensitivities = np.array([np.mean(each) for each in events.values()])
    mean, sd = round(float(sensitivities.mean()), 9), float(sensitivities.std())
    # The regulation's bound is not settled: without the root of n it is stricter, so that form decides.
    bound, bound_of_mean = mean - Z_90 * sd, mean - Z_90 * sd / len(events) ** 0.5
    passed = (mean > result.mean_limit or round(bound, 9) > result.bound_limit) if len(events) >= MIN_PEOPLE else None
    return result.model_copy(
        update={"mean": mean, "sd": sd, "bound": bound, "bound_of_mean": bound_of_mean, "passed": passed}
    )
