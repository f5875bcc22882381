"""The suite that figures are quoted from must not be one that a clock can pass."""

from drowsebench.bench.scoring.baselines import blind_baselines
from drowsebench.bench.scoring.truth import ground_truth, levels
from drowsebench.scenarios import load_suite
from drowsebench.synth import simulate


def test_standard_is_short_mostly_drowsy_on_both_tracks_and_beyond_a_clock():
    suite, truth = load_suite("standard"), {}
    for scenario in suite.scenarios:
        for driver in range(suite.drivers):
            drive = simulate(scenario, driver, suite.seed, channels=["speed"])
            truth[scenario.track, scenario.name, driver] = ground_truth(
                levels(drive.kss.values), drive.duration_s, suite.scoring
            )
    lengths_s = [len(each.alert) for each in truth.values()]
    assert max(lengths_s) <= 7200
    assert sum(len(each.alert) for each in truth.values() if not each.drowsy.any()) <= sum(lengths_s) / 3
    for track in ("ring-highway", "bus-track"):
        onsets_s = [each.onset_s for key, drive in truth.items() if key[0] == track for each in drive.episodes]
        assert max(onsets_s) - min(onsets_s) > 3000
    assert blind_baselines(list(truth.values()), 1, suite.scoring)["clock"].metrics["balanced_accuracy"] < 0.65
