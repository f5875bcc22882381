import numpy as np
import pytest
from scipy import signal, stats

from drowsebench.pipeline import extract
from drowsebench.pipeline.features.entropy import sample_entropies
from drowsebench.pipeline.features.steering import MEASURES, measure


def by_peers(x):
    import antropy

    x = x - x.mean()
    hz, power = signal.periodogram(x, 60, "hann")
    centroid = np.average(hz, weights=power)
    first, second = (each / each.sum() for each in signal.periodogram(x.reshape(2, 90), 60, "hann")[1])
    return [
        *(np.ptp(x), x.std(), x @ x, antropy.num_zerocross(x) / 3, *np.percentile(x, [25, 50, 75])),
        *(antropy.katz_fd(x), stats.skew(x), stats.kurtosis(x), antropy.sample_entropy(x)),
        *(stats.entropy(np.histogram(x, 16)[0]), np.average((hz - centroid) ** 2, weights=power)),
        *(antropy.spectral_entropy(x, 60), np.sum((second - first) ** 2), centroid, hz[power.argmax()], power.mean()),
    ]


def test_all_36_equal_antropy_and_scipy(signals):
    rng = np.random.default_rng(0)
    # The sensor's steps put samples exactly on the edges of bins, where rounding decides.
    angle = np.concatenate([signals["steering"][:5400] + rng.normal(0, 1e-4, 5400), rng.normal(size=900)])
    taps = signal.windows.hann(9)[1:-1]
    velocity = signal.lfilter(taps / taps.sum(), 1, np.diff(angle, prepend=angle[0]) * 60)
    table = extract("steering", {"steering": angle})
    assert table.time_s.tolist() == np.arange(3, 105.1, 1.5).tolist()
    assert table.names == tuple(f"{of}_{name}" for of in ("angle", "velocity") for name in MEASURES)
    for end, row in zip((table.time_s * 60).astype(int), table.values, strict=True):
        assert row == pytest.approx(
            by_peers(angle[end - 180 : end]) + by_peers(velocity[end - 180 : end]), rel=1e-7, abs=1e-10
        )


@pytest.mark.parametrize("held_deg", [0.0, 0.1, -37.3])
def test_a_held_wheel_gives_the_documented_values(held_deg):
    """A constant has no spread to measure likeness by, so its sample entropy can come out as NaN."""
    table = extract("steering", {"steering": np.full(180, held_deg)})
    assert table.values.tolist() == [[float(name.endswith("katz_dimension")) for name in table.names]]
    assert table.no_signal["steering"].all()


def test_odd_windows_stay_finite():
    """Where no two stretches match, as in 17 random points, sample entropy can come out as infinite."""
    alternating = extract("steering", {"steering": np.arange(180) % 2})
    assert alternating["angle_sample_entropy"] == 0
    step, ramp = np.repeat([0, 0.1], [179, 1]), np.linspace(0, 30, 180)
    assert np.isfinite([alternating.values, *(extract("steering", {"steering": x}).values for x in (step, ramp))]).all()
    short = np.random.default_rng(1).normal(size=(1, 17))
    assert sample_entropies(short - short.mean(), short.argsort()) == pytest.approx(np.log(15 * 14 / 2))


def test_katz_dimension_goes_by_amplitude_only():
    """Libraries differ: with the time axis in its distances, this curve would have 1.424619."""
    assert measure(np.array([[0.0, 2, 1, 3]]))[0, MEASURES.index("katz_dimension")] == pytest.approx(1.869066)


def test_a_lost_sample_empties_the_two_windows_that_hold_it(signals):
    signals["steering"][1000] = np.nan
    table = extract("steering", signals)
    assert table.time_s[np.isnan(table.values).any(axis=1)].tolist() == [18, 19.5]


def test_the_method_holds_off_when_slow_or_braking_and_applies_without_a_speed():
    time_s = np.arange(60 * 240) / 60
    wheel = {"steering": np.sin(2 * time_s)}
    speed_kmh = np.interp(time_s, [60, 80, 120, 121, 180, 181], [120, 72, 72, 60, 60, 72])
    speed_kmh[time_s > 220] = np.nan
    table, paper = extract("steering-at-speed", wheel | {"speed": speed_kmh / 3.6}), extract("steering", wheel)
    applies = ~np.isnan(table["angle_sd"])
    assert applies[np.searchsorted(table.time_s, [50, 70, 110, 150, 210, 235])].tolist() == [1, 0, 1, 0, 1, 1]
    assert np.array_equal(table.values[applies], paper.values[applies])
    assert np.array_equal(extract("steering-at-speed", wheel).values, paper.values)
