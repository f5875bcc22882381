from pathlib import Path

from detector import Weaving

HERE = Path(__file__).parent


def test_it_notices_a_sudden_onset(drowsebench):
    drowsebench("sudden-onset", Weaving, drivers=4, require=["detected>=3", "false_alarms<=2"])


def test_it_is_no_worse_than_the_last_release(drowsebench):
    drowsebench(HERE / "suite.toml", Weaving, baseline=HERE / "baseline.json")
