"""What the time alone tells of a suite, from the true KSS and without simulating a vehicle or a body.

python tests/benchmarks/clocks.py [SUITE [DRIVERS]]
"""

import sys
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from drowsebench.bench.scoring.baselines import blind_baselines
from drowsebench.bench.scoring.metrics import auc
from drowsebench.bench.scoring.timer import best_timer
from drowsebench.bench.scoring.truth import GroundTruth, ground_truth, levels
from drowsebench.scenarios import Scenario, Scoring, load_suite
from drowsebench.scenarios.track import track_name
from drowsebench.synth.simulation import simulate_sleepiness

RULES = Scoring()


class Scripted(NamedTuple):
    scenario: Scenario
    driver: int
    kss: np.ndarray
    truth: GroundTruth
    break_end_s: int | None


def scripted(suite="standard", drivers=200, seed=0, overrides=()):
    drives = []
    for scenario in load_suite(suite, overrides).scenarios:
        for driver in range(drivers):
            kss, events = simulate_sleepiness(scenario, driver, seed)
            kss, ends_s = levels(kss), [int(each.end_s) for each in events if each.kind == "rest-break"]
            drives.append(
                Scripted(scenario, driver, kss, ground_truth(kss, len(kss), RULES), min(ends_s, default=None))
            )
    return drives


def timer(drives, false_alarms_per_hour=1.0):
    """The metrics of the best timer, each driver scored by a schedule that was fitted on others."""
    truths, drivers = [each.truth for each in drives], [each.driver for each in drives]
    return best_timer(truths, drivers, false_alarms_per_hour, RULES).metrics


def timer_by_road(drives):
    """The share in time of a timer with a schedule for each road and vehicle, and one false alarm an hour in all."""
    return _best_split(_by_road(drives))


def timer_from_break(drives):
    """The same, for a timer that starts anew, with another schedule, when a rest break ends."""
    return _best_split(_cut_at_break(drives))


def timer_by_road_and_break(drives):
    return _best_split([part for group in _by_road(drives) for part in _cut_at_break(group)])


def from_break(drive):
    """What is left of a drive after its rest break, which has no second warm-up."""
    kss = np.append(np.full(int(RULES.warm_up), 3, np.int8), drive.kss[drive.break_end_s :])
    return drive._replace(truth=ground_truth(kss, len(kss), RULES))


def _by_road(drives):
    groups = defaultdict(list)
    for each in drives:
        groups[track_name(each.scenario.track), each.scenario.vehicle].append(each)
    return groups.values()


def _cut_at_break(drives):
    """The drives up to the end of any rest break; and, if there are breaks, what comes after them."""
    before, after = [], []
    for each in drives:
        end_s = each.break_end_s or len(each.kss)
        before.append(each._replace(truth=ground_truth(each.kss[:end_s], end_s, RULES)))
        if end_s < len(each.kss):
            after.append(from_break(each))
    return [before, after] if after else [before]


def _best_split(groups):
    """Spend the false alarms where they earn most. That is chosen on the scored drives, so it errs on the high side."""
    curves = [[timer(group, rate) for rate in (0, 0.5, 1, 2, 4, 12)] for group in groups]
    allowed, episodes = (sum(curve[0][name] for curve in curves) for name in ("alert_hours", "episodes"))
    points = [np.array([(each["in_time"], each["false_alarms"]) for each in curve]).T for curve in curves]
    bounds = [
        price * allowed + sum((in_time - price * false_alarms).max() for in_time, false_alarms in points)
        for price in np.geomspace(0.02, 2, 100)
    ]
    return min(bounds) / episodes


def time_auc(drives):
    """How well the time into the drive tells a drowsy second from an alert one."""
    drowsy = np.concatenate([np.flatnonzero(each.truth.drowsy[::30]) for each in drives])
    return auc(drowsy, np.concatenate([np.flatnonzero(each.truth.alert[::30]) for each in drives]))


def clock_accuracy(drives):
    return blind_baselines([each.truth for each in drives], None, RULES)["clock"].metrics["balanced_accuracy"]


if __name__ == "__main__":
    found = scripted(*sys.argv[1:2], *map(int, sys.argv[2:3]))
    best = timer(found)
    print(f"Timer: {best['in_time_rate']:.1%} in time, at {best['false_alarms_per_hour']:.2f} false alarms an hour")
    print(
        f"Knowing road and vehicle: {timer_by_road(found):.1%}; starting anew at a break: {timer_from_break(found):.1%}"
    )
    print(f"Both: {timer_by_road_and_break(found):.1%}")
    print(f"AUC of the time: {time_auc(found):.2f}; balanced accuracy of the best clock: {clock_accuracy(found):.1%}")
