"""How often "Why it misses" names something for a blind detector, and how often it finds what was planted.

python tests/benchmarks/causes.py [DRIVERS [TRIES]]

The drives of `standard` are made once. Each try lays other alarms over them. Exits with 1 if a target is missed.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.stats import binom

from drowsebench.bench.scoring.assessment import Driven
from drowsebench.bench.scoring.attribution import RISK, find_causes
from drowsebench.bench.scoring.outcome import Outcome
from drowsebench.bench.scoring.spans import joined, overlap
from drowsebench.bench.scoring.truth import levels
from drowsebench.scenarios import Scoring, load_suite
from drowsebench.synth import simulate
from drowsebench.synth.grid import GRID_HZ

RULES = Scoring()


def silent_drives(drivers, suite="standard"):
    drives = []
    for scenario in load_suite(suite).scenarios:
        for driver in range(drivers):
            drive = simulate(scenario, driver, channels=["speed"])
            route = drive.truth.route
            outcome = Outcome(
                duration_s=drive.duration_s,
                alarms=np.empty((0, 2)),
                levels=levels(drive.kss.values),
                marks=[(each.kind, each.start_s, each.end_s) for each in drive.truth.events],
                traits=drive.truth.traits,
                road=drive.origin.track,
                vehicle=route.vehicle,
                speeds_kmh=route.speed_mps[::GRID_HZ] * 3.6,
                curvatures_per_m=route.curvature_per_m[::GRID_HZ],
            )
            drives.append(Driven(scenario.name, driver, "", outcome, "central"))
    return drives


def answered(drives, detector, seed):
    """`detector` gives a drive's alarms from its outcome, a random generator, and a normal draw for its driver."""
    rng = np.random.default_rng(seed)
    luck = defaultdict(rng.normal)
    alarms = [joined(detector(each.outcome, rng, luck[each.driver])) for each in drives]
    return [
        replace(each, outcome=replace(each.outcome, alarms=overlap(own, np.array([[0, each.outcome.duration_s]]))))
        for each, own in zip(drives, alarms, strict=True)
    ]


def pulses(starts_s, lengths_s=10.0):
    return np.column_stack([starts_s, np.add(starts_s, lengths_s)]).astype(float)


def chance_times(outcome, rng, per_hour):
    return rng.uniform(0, outcome.duration_s, rng.poisson(per_hour * outcome.duration_s / 3600))


def even(outcome, rng, luck, per_hour):
    return pulses(chance_times(outcome, rng, per_hour))


def bursty(outcome, rng, luck):
    """Now and then, eight alarms within a quarter of an hour."""
    bursts_s = chance_times(outcome, rng, 0.3)
    return pulses((bursts_s[:, None] + rng.uniform(-450, 450, (len(bursts_s), 8))).ravel())


def personal(outcome, rng, luck):
    """A few drivers have most of the alarms."""
    return pulses(chance_times(outcome, rng, 1.5 * np.exp(1.2 * luck)))


def lasting(outcome, rng, luck):
    starts_s = chance_times(outcome, rng, 1.5)
    return pulses(starts_s, rng.exponential(900, len(starts_s)))


def drifting(outcome, rng, luck):
    """Ever more often as the drive goes on."""
    starts_s = chance_times(outcome, rng, 20)
    return pulses(starts_s[rng.random(len(starts_s)) < (starts_s / 6000) ** 2])


BLIND = {
    "Random, 1 an hour": partial(even, per_hour=1),
    "Random, 8 an hour": partial(even, per_hour=8),
    "Random bursts": bursty,
    "A random rate for each driver": personal,
    "Random, on for 15 minutes": lasting,
    "Random, more often late in a drive": drifting,
}


def fair(outcome, rng, luck, blind_spot=None, trigger=None):
    """In time for about 3 episodes in 4, with about 1 false alarm an hour. Both differ between drivers.

    `blind_spot` is a test of an outcome, and what it multiplies the chance of a warning by. `trigger` is a kind of
    event, and the chance that one raises an alarm.
    """
    chance = 1 / (1 + np.exp(-1.2 - 0.5 * luck))
    if blind_spot and blind_spot[0](outcome):
        chance *= blind_spot[1]
    starts_s = [each.onset_s for each in outcome.truth(RULES).episodes if rng.random() < chance]
    if trigger:
        starts_s += [at_s + 15 for kind, at_s, _ in outcome.marks if kind == trigger[0] and rng.random() < trigger[1]]
    return pulses([*starts_s, *chance_times(outcome, rng, 0.8 * np.exp(0.7 * luck))])


def has_fast_heart(outcome):
    return outcome.traits["heart_rate_bpm"] > 78  # one driver in four


def is_lorry(outcome):
    return outcome.vehicle == "lorry"


HEART, LORRY = ("misses", "heart_rate_bpm"), ("misses", "lorry")
PLANTED = {  # the detector, what should be named, and how often at least with 30 drivers
    "No warning for a fast heart": (partial(fair, blind_spot=(has_fast_heart, 0)), HEART, 0.9),
    "Half the warnings for a fast heart": (partial(fair, blind_spot=(has_fast_heart, 0.5)), HEART, 0),
    "No warning in a lorry": (partial(fair, blind_spot=(is_lorry, 0)), LORRY, 0.9),
    "An alarm at every crosswind": (partial(fair, trigger=("crosswind", 1)), ("false_alarms", "crosswind"), 0.9),
    "An alarm at 1 talk in 5": (partial(fair, trigger=("talking", 0.2)), ("false_alarms", "talking"), 0),
}


def named(drives, detector, seed):
    """The failure and the name of each finding."""
    findings = find_causes(answered(drives, detector, seed), RULES).findings
    return {(each.failure, each.condition.name or each.condition.kind) for each in findings}


def measure(drives, tries):
    """Prints the figures, and returns whether each meets its target."""
    met = []
    for number, (name, detector) in enumerate(BLIND.items()):
        found = [named(drives, detector, (number, seed)) for seed in range(tries)]
        count = sum(map(bool, found))
        print(f"{name}: something named in {count} of {tries}", sorted(set().union(*found)), flush=True)
        met.append(count <= binom.ppf(0.99, tries, RISK))
    for name, (detector, planted, least) in PLANTED.items():
        found = [named(drives, detector, seed) for seed in range(tries // 2)]
        hits, others = sum(planted in each for each in found), sum(bool(each - {planted}) for each in found)
        print(f"{name}: named in {hits} of {len(found)}; something else in {others}", flush=True)
        met.append(hits >= least * len(found))
    return met


def main(drivers=30, tries=40):
    return 0 if all(measure(silent_drives(drivers), tries)) else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
