from pathlib import Path

from detector import Weaving

HERE = Path(__file__).parent


def test_it_meets_its_limits_and_is_no_worse_than_the_last_release(drowsebench):
    drowsebench(HERE / "suite.toml", Weaving, baseline=HERE / "baseline.json")
