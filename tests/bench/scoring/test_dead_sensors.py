"""A sensor that gives only noise is lost signal, and silence on it earns a detector nothing."""

import numpy as np
import pandas as pd
import pytest

from drowsebench import bench


class QuietOnTheBelt:
    channels = ("resp",)

    def update(self, block):
        return False


@pytest.mark.parametrize(("off_s", "alert_s"), [(0, 0), (600, 300), (900, 600)])
@pytest.mark.usefixtures("in_this_process")
def test_the_time_after_a_belt_comes_off_is_lost_and_is_no_alert_time(tmp_path, off_s, alert_s):
    time_s = np.arange(900 * 16) / 16
    noise = np.random.default_rng(0).normal(size=len(time_s))
    belt = np.where(time_s < off_s, 100 * np.sin(np.pi / 2 * time_s), 0) + noise
    pd.DataFrame({"time_s": time_s, "resp": belt}).to_csv(tmp_path / "belt.csv", index=False)
    found = bench.run(tmp_path / "belt.csv", QuietOnTheBelt, jobs=1, reading=bench.Reading(kss=3)).summary
    assert found["signal_lost_share"] == pytest.approx(1 - off_s / 900, abs=0.03)
    assert found["alert_hours"] * 3600 == pytest.approx(alert_s, abs=25)
