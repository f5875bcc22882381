"""Whether our drivers are easier than life: what one channel, one-second steering and a timer can tell.

`python tests/benchmarks/shortcuts.py` measures all. One piece takes seconds: `... trees --channel speed --drivers 40`.

With `--set driver.effect=0`, the trees give AUCs of 0.47 to 0.54. These further attacks used the generator's source.
Each was tried once, on drivers that it had not learnt from:

- Follow the KSS in the fine structure of the speed: 15% in time, which is under the timer.
- Follow it in the slope and the bend of a quiet EDA: r = 0.26 and 0.07, as drift is rough at all scales.
- Read the alert heart rate from the pulse's shape, or the depth of breathing without a baseline: nothing.
- Count yawns and microsleeps by their marks in the body: average precision 0.38 each; chance is 0.02 and 0.05.
- Invert the steering loop, for its holds, creep and gains: AUC 0.79, as without.
- Measure the yaw rate that the wheel does not explain: AUC 0.57, where people would give 0.5.
- Count losses of the lane: 9% in time.
- Warn half an hour after a long stop: 10 of 120 relapses, for 16 false alarms.
- Look behind a block, or read the drive's length from early samples: nothing.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import one_minute
import one_second
from targets import judge
from threadpoolctl import threadpool_limits

from drowsebench.pipeline import CHANNELS
from drowsebench.pipeline.signals import USUAL_CHANNELS
from drowsebench.scenarios import load_scenario
from drowsebench.synth import simulate

ALERT_KSS, DROWSY_KSS = 3, 8
# The highest mean AUC that the evidence on real people allows. The states are held to speed's.
CEILINGS = {
    **dict.fromkeys(("eda", "resp", "ppg"), 0.78),
    **dict.fromkeys(("steering", "yaw_rate"), 0.82),
    "lane_offset": 0.88,
    "eyelid": 0.90,
    **dict.fromkeys(("speed", "lane_quality", "indicator", "assist", "eye_quality"), 0.65),
}
ONE_SECOND_AUC = (0.62, 0.80)
MOST_TOUCHES_PER_HOUR = 4  # by the alert drivers of a car
MOST_TIMER_IN_TIME = 0.3


@dataclass(frozen=True, kw_only=True)
class People:
    """Drivers who each drive once at each KSS, each time on another day: with shared luck, centring would remove it."""

    drivers: int = 120
    minutes: int = 20
    seed: int = 0
    overrides: tuple[str, ...] = ()

    def drives(self, kss, channels, *overrides):
        steady = [f"duration={60 * (self.minutes + 1)}", f"sleepiness.kss=[[0, {kss}]]", "sleepiness.waxing=0"]
        scenario = load_scenario("ring-alert", [*steady, *self.overrides, *overrides])
        return (simulate(scenario, driver, self.seed, channels=channels, take=kss) for driver in range(self.drivers))

    def features(self, channels, describe):
        """By channel, an array with the axes person, state, minute and feature. The first minute is left out."""
        rows = {name: ([], []) for name in channels}
        for state, kss in enumerate((ALERT_KSS, DROWSY_KSS)):
            for drive in self.drives(kss, channels):
                for name, signal in drive.signals.items():
                    rows[name][state].append(describe(signal.values.reshape(self.minutes + 1, -1)[1:], signal.rate_hz))
        return {name: np.stack(states, axis=1) for name, states in rows.items()}


def mean_and_error(values):
    return f"{np.mean(values):.3g} ± {np.std(values, ddof=1) / np.sqrt(len(values)):.2g} SE"


def trees(people, channels, **boosting):
    for name, features in people.features(channels, one_minute.describe).items():
        aucs = one_minute.boosted_aucs(features, **boosting)
        yield f"{name}: AUC of boosted trees on one minute, {mean_and_error(aucs)}", aucs.mean(), "<=", CEILINGS[name]


def steering(people):
    measures = people.features(["steering"], one_second.measure)["steering"]
    alert, changes = one_second.alert_percentiles(measures), one_second.changes(measures)
    print(f"{'':20}{'real alert':22}{'ours at KSS 3':24}{'real change':14}ours, KSS 3 to 8")
    for name, real in one_second.REAL.items():
        theirs, ours = (" / ".join(f"{each:.3g}" for each in np.round(side, 2)) for side in (real.alert, alert[name]))
        change = changes[name]
        changed = ("{:+.0f} ± {:.0f}%" if real.relative else "{:+.2f} ± {:.2f}").format(change.mean(), change.std())
        print(f"{name:20}{theirs:22}{ours:24}{real.change:14}{changed}")
    outside = [name for name, real in one_second.REAL.items() if not alert[name][0] <= real.alert[1] <= alert[name][2]]
    yield f"real alert medians outside our 5th to 95th percentile: {outside}", len(outside), "<=", 0
    for name, relation, target in (("0.5 deg reversals", "<=", 0), ("kurtosis of steps", ">=", 5)):
        yield f"{name}: change in %, {mean_and_error(changes[name])}", changes[name].mean(), relation, target
    aucs = one_second.logistic_aucs(measures)
    for relation, target in zip((">=", "<="), ONE_SECOND_AUC, strict=True):
        yield f"AUC of the one-second measures, {mean_and_error(aucs)}", aucs.mean(), relation, target


def lane(people, vehicles):
    """SDLP is the SD of the true offset over a drive, so on a road with overtaking it includes the changes of lane."""
    for vehicle in vehicles:
        overrides = ["track=bus-track"] if vehicle == "bus" else []
        overrides += [*people.overrides, f"vehicle={vehicle}", "sensors.ideal=true"]
        for kss in (ALERT_KSS, DROWSY_KSS, 9):
            sdlp_m, per_hour = np.transpose(
                [
                    (drive.signals["lane_offset"].values.std(), len(drive.truth.departures_s) * 3600 / drive.duration_s)
                    for drive in people.drives(kss, ["lane_offset"], *overrides)
                ]
            )
            print(f"{vehicle} at KSS {kss}: SDLP {_spread(sdlp_m)} m; line touches an hour {_spread(per_hour)}")
            if (vehicle, kss) == ("car", ALERT_KSS):
                name = f"line touches an hour by alert car drivers, {mean_and_error(per_hour)}"
                yield name, per_hour.mean(), "<=", MOST_TOUCHES_PER_HOUR


def _spread(values):
    return "{:.2f} (people: {:.2f} / {:.2f} / {:.2f})".format(np.mean(values), *np.percentile(values, [5, 50, 95]))


def timer(people):
    import clocks  # here, so that `trees` and `steering` run on release 0.1.0 too

    metrics = clocks.timer(clocks.scripted("standard", people.drivers, people.seed, people.overrides))
    name = f"the best timer's share in time on standard, at {metrics['false_alarms_per_hour']:.2f} false alarms an hour"
    yield name, metrics["in_time_rate"], "<=", MOST_TIMER_IN_TIME


def main():
    pieces = {
        "trees": lambda: trees(people, given.channel or list(USUAL_CHANNELS)),
        "steering": lambda: steering(people),
        "lane": lambda: lane(people, given.vehicle or ["car", "bus"]),
        "timer": lambda: timer(people),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pieces", nargs="*", metavar="PIECE", help=f"some of {', '.join(pieces)}; all by default")
    parser.add_argument("--world", help="a shipped world or a file; central by default")
    parser.add_argument("--track", help="ring-highway by default, and bus-track for the bus of `lane`")
    parser.add_argument("--channel", action="append", choices=list(CHANNELS), help="for `trees`; repeatable")
    parser.add_argument("--vehicle", action="append", choices=["car", "bus", "lorry"], help="for `lane`; repeatable")
    parser.add_argument("--drivers", type=int, default=People.drivers)
    parser.add_argument("--minutes", type=int, default=People.minutes, help="of each driver at each KSS")
    parser.add_argument("--seed", type=int, default=People.seed)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="changes the scenario")
    given = parser.parse_args()
    if set(given.pieces) - set(pieces):
        parser.error(f"got the pieces {given.pieces}; allowed: {', '.join(pieces)}")
    if given.drivers < one_minute.FOLDS or given.minutes < 1:
        parser.error(f"allowed: {one_minute.FOLDS} or more drivers, and 1 or more minutes")
    chosen = [f"{key}={value}" for key in ("world", "track") if (value := getattr(given, key))]
    people = People(drivers=given.drivers, minutes=given.minutes, seed=given.seed, overrides=(*chosen, *given.set))
    with threadpool_limits(1):
        judge(*(pieces[name]() for name in given.pieces or pieces))


if __name__ == "__main__":
    main()
