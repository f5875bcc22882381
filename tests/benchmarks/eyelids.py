"""Whether our eyes blink as real ones do, and tell no more than they do. All is measured from the camera's signals.

`python tests/benchmarks/eyelids.py` measures every world; `--world faint --drivers 40` takes seconds.
"""

import argparse

import numpy as np
import one_minute
from shortcuts import People, mean_and_error
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from targets import judge
from threadpoolctl import threadpool_limits

from drowsebench.scenarios.world_files import shipped_worlds

RATE_HZ = 60
LEAST_QUALITY = 0.3
MEASURES = ("blinks a minute", "median blink, ms", "PERCLOS70, %", "over 0.5 s a minute", "over 1 s a minute")
# Of 14 people in a Monash University simulator, of whom 4 reached KSS 8 or 9.
REAL_ALERT = {"blinks a minute": 15, "median blink, ms": 175, "PERCLOS70, %": 3.5, "over 0.5 s a minute": 0.28}
REAL_DROWSY = dict(zip(MEASURES, (15, 270, 5, 1.3, 0.33), strict=True))
AUC = (0.70, 0.90)
AUC_OF_NOTHING = (0.44, 0.56)


def measure(opening):
    """`MEASURES`, then the median opening and how fast blinks end, of one minute. It is NaN where the face is lost.

    A blink is a time over half shut. One that noise breaks for a single sample is still one.
    """
    low = opening < 0.5
    low[1:-1] |= low[:-2] & low[2:]
    starts, ends = np.flatnonzero(np.diff(low, prepend=False, append=False)).reshape(-1, 2).T
    starts, ends = starts[ends - starts > 1], ends[ends - starts > 1]
    lengths_s, seen = (ends - starts) / RATE_HZ, opening[~np.isnan(opening)]
    rises = opening[np.minimum(ends + 1, len(opening) - 1)] - opening[ends - 2]
    rises, minutes = rises[~np.isnan(rises)], len(seen) / RATE_HZ / 60
    return [
        len(starts) / minutes,
        1000 * np.median(lengths_s) if len(starts) else np.nan,
        100 * np.mean(seen < 0.3),
        np.sum(lengths_s > 0.5) / minutes,
        np.sum(lengths_s > 1) / minutes,
        np.median(seen),
        np.median(rises) if len(rises) else np.nan,
    ]


def measures(people, levels):
    """Axes: person, KSS, minute, measure. Openings are against the person's own at the first KSS."""
    table = []
    for drives in zip(*(people.drives(kss, ["eyelid", "eye_quality"]) for kss in levels), strict=True):
        seen = [
            np.where(each.signals["eye_quality"].values > LEAST_QUALITY, each.signals["eyelid"].values, np.nan)
            for each in drives
        ]
        own = np.nanmedian(seen[0])
        table.append([[measure(minute) for minute in each.reshape(-1, 60 * RATE_HZ)[1:] / own] for each in seen])
    table = np.array(table)
    return np.where(np.isnan(table), np.nanmedian(table, axis=(1, 2), keepdims=True), table)


def logistic_aucs(table):
    """Each person is left out in turn. Length, PERCLOS and counts are in logarithms, so a change is a relative one."""
    features = np.log(table + np.array([1, 0, 0.5, 1, 1, 0, 1]))
    model = make_pipeline(StandardScaler(), LogisticRegression())
    return one_minute.unseen_aucs(one_minute.centred(features), model, len(table))


def of_people(table):
    """The 5th, 50th and 95th percentile of people. Axes: percentile, KSS, measure."""
    means = table.mean(axis=2)
    means[..., 1] = np.median(table[..., 1], axis=2)
    return np.percentile(means, [5, 50, 95], axis=0)


def figures(people, world):
    """The real minutes divide between KSS 8 and 9 in an unknown way, so their figures may be ours at either."""
    table = measures(people, (3, 8, 9))
    spread, outside = of_people(table), []
    for index, name in enumerate(MEASURES):
        ours = "; ".join(" / ".join(f"{each:.3g}" for each in state) for state in spread[..., index].T)
        print(f"{world}: {name} at KSS 3; 8; 9: {ours}. Real: {REAL_ALERT.get(name, '?')}; {REAL_DROWSY[name]}")
        for real, part in ((REAL_ALERT, spread[:, :1, index]), (REAL_DROWSY, spread[:, 1:, index])):
            if name in real and not part.min() <= real[name] <= part.max():
                outside.append(name)
    yield f"{world}: real figures outside the 5th to 95th percentile of our people: {outside}", len(outside), "<=", 0
    yield from _within(f"{world}: AUC of KSS 8 against 3", logistic_aucs(table[:, :2]), AUC)


def without_effect(people):
    """`people` have `driver.effect=0`."""
    yield from _within(
        "AUC of KSS 8 against 3 with effect = 0", logistic_aucs(measures(people, (3, 8))), AUC_OF_NOTHING
    )


def _within(name, aucs, limits):
    for relation, target in zip((">=", "<="), limits, strict=True):
        yield f"{name}, {mean_and_error(aucs)}", aucs.mean(), relation, target


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world", action="append", help="a shipped world or a file; repeatable; all by default")
    parser.add_argument("--drivers", type=int, default=People.drivers)
    parser.add_argument("--minutes", type=int, default=People.minutes, help="of each driver at each KSS")
    parser.add_argument("--seed", type=int, default=People.seed)
    given = parser.parse_args()

    def people(override):
        return People(drivers=given.drivers, minutes=given.minutes, seed=given.seed, overrides=(override,))

    with threadpool_limits(1):
        worlds = (figures(people(f"world={world}"), world) for world in given.world or shipped_worlds())
        judge(*worlds, without_effect(people("driver.effect=0")))


if __name__ == "__main__":
    main()
