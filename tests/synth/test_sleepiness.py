import numpy as np
import pytest

from drowsebench.scenarios import Scenario, World
from drowsebench.synth import simulate
from drowsebench.synth.three_process import after_sleep, three_process_kss

MODEL = World().sleepiness.three_process


def drive(sleepiness, duration=3600, driver=0, **fields):
    return simulate(Scenario(name="x", duration=duration, sleepiness=sleepiness, **fields), driver, channels=["speed"])


def test_keyframes_are_joined_by_straight_lines_and_the_ends_hold():
    kss = drive({"kss": [["10min", 3], ["30min", 8], ["40min", 8], ["40min", 4]]}).kss.values
    assert kss[[0, 600, 1200, 1800, 2399, 2400, 3599]] == pytest.approx([3, 3, 5.5, 8, 8, 4, 4])


@pytest.mark.parametrize(
    ("level", "awake_h", "clock_h", "fips", "ingre"),
    [
        (7.96, 0, 7.0, 10.5399, 7.0028),
        (7.96, 0.5, 7.5, 8.6397, 6.9404),
        (14, 3, 10, 3.4262, 4.1517),
        (14, 7, 14, 3.2075, 4.0124),
        (14, 16, 23, 5.6133, 5.8569),
        (14, 19, 2, 7.3141, 7.1608),
        (14, 21, 4, 7.7328, 7.4818),
    ],
)
def test_the_three_process_model_gives_the_reference_values(level, awake_h, clock_h, fips, ingre):
    assert three_process_kss(level, awake_h, clock_h, "fips", MODEL) == pytest.approx(fips, abs=1e-4)
    assert three_process_kss(level, awake_h, clock_h, "ingre", MODEL) == pytest.approx(ingre, abs=1e-4)


@pytest.mark.parametrize(("hours", "level"), [(2, 9.561697), (4, 11.16339), (7.5, 13.39443), (8, 13.55164)])
def test_sleep_restores_as_in_the_reference(hours, level):
    assert after_sleep(7.96, hours, MODEL) == pytest.approx(level, abs=1e-5)


def test_a_scenario_follows_the_model_plus_time_on_task():
    model = {"clock": "02:00", "history": [{"sleep": 0, "awake": "19h"}], "start_level": 14, "offset": 0}
    rested, tiring = (drive({"three_process": model | {"time_on_task": task}}, 7201).kss.values for task in (0, 1))
    assert rested[[0, 7200]] == pytest.approx([7.1608, 7.4818], abs=1e-4)
    assert (tiring - rested)[[0, 2400]] == pytest.approx([0, 1 - np.exp(-1)])


def test_waxing_swings_around_the_trend():
    kss = np.array([drive({"kss": [[0, 5]], "waxing": 0.5}, driver=each).kss.values for each in range(20)])
    assert (kss.mean(), kss.std()) == pytest.approx((5, 0.5), abs=0.1)


def test_a_break_helps_for_a_while_and_caffeine_slowly():
    rest, coffee = (
        drive({"kss": [[0, 8.5]]}, 7200, events=[{"at": 600, "kind": k}]).kss.values for k in ("rest-break", "caffeine")
    )
    assert rest[599] == 8.5 and rest[1500] < 6.5 and rest[7000] > 8.3
    assert coffee[660] > 8.3 and coffee[3000] < 7.3 and coffee[7000] < 7.5


def test_self_reports_are_whole_biased_and_noisy_and_leave_the_truth_alone():
    drives = [drive({"kss": [[0, 5]]}, driver=each, reports={"every": "10min"}) for each in range(60)]
    assert drives[0].reports[:, 0].tolist() == list(range(0, 3601, 600))
    said = np.array([each.reports[:, 1] for each in drives])
    assert (said == said.round()).all() and (drives[0].kss.values == 5).all()
    assert np.corrcoef(said.mean(axis=1), [each.truth.traits["report_bias"] for each in drives])[0, 1] > 0.8
    assert said.std(axis=1, ddof=1).mean() == pytest.approx(0.57, abs=0.1)
