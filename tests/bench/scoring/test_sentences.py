import pytest

from drowsebench.bench.scoring.checks import Difference
from drowsebench.bench.scoring.differences import MISS_S
from drowsebench.bench.scoring.sentences import change_sentence, limit_sentence
from drowsebench.scenarios.limits import parse_limit


@pytest.mark.parametrize(
    ("limit", "value", "sentence"),
    [
        ("recall>=50%", 0.49996, "The recall is 49.996%. It must be at least 50%."),
        ("night:latency_median_s<4min", 1470.2, "In night, the median latency is 1,470 s. It must be under 240 s."),
        ("false_alarms==0", 0, "The number of false alarms is 0. It must be exactly 0."),
    ],
)
def test_a_limit_has_units_and_a_near_miss_does_not_read_as_a_hit(limit, value, sentence):
    assert limit_sentence(parse_limit(limit), value, "") == sentence


@pytest.mark.parametrize(
    ("after", "interval", "words"),
    [
        (1590, (1200, MISS_S), "1,590 s, a change of +1,470 s (interval: +1,200 s to a new miss)"),
        (None, (MISS_S, MISS_S), "a miss"),
    ],
)
def test_a_change_has_before_and_after_and_a_miss_is_no_number(after, interval, words):
    change = MISS_S if after is None else after - 120
    difference = Difference(
        metric="latency_median_s", scenario=None, before=120, after=after, change=change, interval=interval
    )
    expected = f"The median latency went from 120 s in the baseline run to {words}. The tolerance is 30 s."
    assert change_sentence(difference, 30, None) == expected
