"""Steps that are no whole number of samples, and closing."""

from fractions import Fraction

import numpy as np
import pytest

from drowsebench.pipeline import DetectorInputError, Signal
from drowsebench.pipeline.detector import Needs, closed_after
from drowsebench.pipeline.stepping import blocks

NUMBERED = {"steering": Signal(np.arange(600.0), 60), "eda": Signal(np.arange(640.0), 64)}


@pytest.mark.parametrize("step", ["1/50", "1/100", "1/10", "1/3", "1/4"])
def test_each_sample_comes_once_in_the_step_in_which_it_is_taken(step):
    step = Fraction(step)
    found = list(blocks(NUMBERED, Needs(tuple(NUMBERED), float(step), float(step))))
    assert [block.time_s for block in found] == [float(step * number) for number in range(1, int(10 / step) + 1)]
    for name, signal in NUMBERED.items():
        steps = [number for number, block in enumerate(found) for _ in block[name]]
        assert steps == [Fraction(sample, signal.rate_hz) // step for sample in range(len(signal.values))]
        assert np.array_equal(np.concatenate([block[name] for block in found]), signal.values)


def test_a_window_keeps_its_length_whatever_the_step():
    first, second, *_ = blocks(NUMBERED, Needs(("steering",), 0.02, 0.25))
    assert (first.time_s, first["steering"].tolist()) == (0.26, list(range(1, 16)))
    assert second["steering"].tolist() == list(range(2, 17))
    with pytest.raises(DetectorInputError, match=r"window_s: got 0\.1; .* whole samples of eda"):
        Needs(("eda",), 0.02, 0.1)


def test_an_error_in_closing_is_raised_but_hides_no_earlier_one():
    class Stuck:
        def close(self):
            raise OSError("stuck")

    with pytest.raises(OSError, match="stuck"), closed_after(Stuck()):
        pass
    with pytest.raises(KeyError, match="then failed too"), closed_after(Stuck()):
        raise KeyError("first")
