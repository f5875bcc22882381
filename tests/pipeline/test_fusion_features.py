"""What `fusion` makes of roads, manoeuvres and poor sensors. The signals are drawn by hand."""

import numpy as np
import pytest

from drowsebench.pipeline import extract
from drowsebench.pipeline.features import control

TIME_S = np.arange(60 * 1500) / 60
LATER = TIME_S >= 900
WHEEL = np.sin(2 * np.pi * TIME_S / 3)
PATH = 0.25 * np.sin(2 * np.pi * TIME_S / 17)
CRUISING = np.full(len(TIME_S), 30.0)


def last(feature, **signals):
    return extract("fusion-2", signals)[feature][-1]


def test_the_measures_of_a_worked_wheel():
    time_s = np.arange(180) / 10
    (sine, held), _ = control.wheel_measures(np.array([np.sin(np.pi * time_s), 2.0 * (time_s > 10.05)]))
    assert sine == pytest.approx([0.5**0.5, 2, np.pi, 0.5, 6 + 1, 2 + control.STILL_DEG], rel=0.05)
    assert held[3:].tolist() == [6, 0 + 1, 0 + control.STILL_DEG]  # one move, and none back


def test_a_bend_is_no_correction():
    winding = WHEEL + LATER * 8 * np.sin(2 * np.pi * TIME_S / 60)
    assert extract("fusion", {"steering": winding})["wheel_spread_long_mean"][-1] > 1.4 * WHEEL.std()
    for measure in ("spread", "speed", "peak"):
        assert abs(last(f"wheel_{measure}_short_change", steering=winding)) < 0.05
        assert last(f"wheel_{measure}_short_change", steering=WHEEL * (1 + LATER)) == pytest.approx(np.log(2), abs=0.07)


def test_the_wheels_sign_and_zero_do_not_matter():
    wheel = WHEEL * (1 + LATER)
    one, other = (extract("fusion-2", {"steering": each}).values for each in (wheel, 7 - wheel))
    assert other == pytest.approx(one, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize(
    "context",
    [
        {"assist": 1.0 * LATER},
        {"indicator": -1.0 * LATER * (TIME_S % 12 < 2)},
        {"speed": np.where(LATER, 12.0, 30.0)},
        {"speed": 30 + LATER * 6 * (TIME_S % 6 > 3)},
        {"speed": CRUISING, "yaw_rate": 6.0 * LATER},
    ],
    ids=["lane centring", "lane changes", "town", "stop and go", "tight bend"],
)
def test_wheel_and_lane_count_only_while_the_driver_keeps_a_lane_at_speed(context):
    signals = {"steering": WHEEL * (1 + LATER), "lane_offset": PATH * (1 + LATER)}
    excused, plain = extract("fusion-2", signals | context), extract("fusion-2", signals)
    for feature in ("wheel_spread_short_change", "lane_stray_short_change"):
        assert plain[feature][-1] > 0.5
        assert np.nanmax(excused[feature]) < 0.1
        assert np.isnan(excused[feature][excused.time_s > 980]).all()


def test_a_start_under_lane_centring_is_not_the_baseline():
    calm = {"lane_offset": PATH * np.where(LATER, 1, 0.2)}
    assert last("lane_stray_short_change", **calm) > 1
    assert abs(last("lane_stray_short_change", **calm, assist=1.0 * ~LATER)) < 0.05


@pytest.mark.parametrize("lost_s", [0, 4])
def test_a_lane_change_without_the_indicator_is_no_weaving(lost_s):
    across_m = PATH + 3.6 * np.clip((TIME_S - 1470) / 6, 0, 1)
    offset_m = (across_m + 1.8) % 3.6 - 1.8
    offset_m[(TIME_S > 1471) & (1471 + lost_s > TIME_S)] = np.nan
    assert np.nanmax(extract("fusion-2", {"lane_offset": offset_m})["lane_stray_brief_change"][-10:]) < 0.1


def test_a_cameras_jitter_and_short_gaps_leave_the_levels_as_they_are():
    poor = PATH + np.repeat(np.random.default_rng(0).normal(0, 0.023, len(PATH) // 3), 3)
    poor[TIME_S % 10 < 0.6] = np.nan
    assert last("lane_stray_long_level", lane_offset=poor) == pytest.approx(PATH.std(), rel=0.06)
    for feature in ("lane_spread_long_level", "lane_speed_long_level"):
        assert last(feature, lane_offset=poor) == pytest.approx(last(feature, lane_offset=PATH), rel=0.03)


def test_a_lane_that_the_camera_doubts_does_not_count():
    doubted = {"lane_offset": PATH * (1 + LATER), "lane_quality": np.where(LATER, 0.2, 1)}
    assert np.nanmax(extract("fusion-2", doubted)["lane_stray_short_change"]) < 0.1


def test_context_that_says_nothing_is_the_same_as_none():
    signals = {"steering": WHEEL * (1 + LATER), "lane_offset": PATH}
    none = 0 * TIME_S
    context = {"speed": CRUISING, "yaw_rate": none, "indicator": none, "assist": none, "lane_quality": none + 1}
    without = extract("fusion-2", signals).values
    assert extract("fusion-2", signals | context).values == pytest.approx(without, abs=1e-9, nan_ok=True)
