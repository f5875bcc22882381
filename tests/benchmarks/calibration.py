"""How well `calibrate` recovers known drivers (`recovery [N]`), and people's unseen halves (`halves DATA`)."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import ks_2samp

from drowsebench.bench import generate
from drowsebench.bench.drives.recordings import Reading, find_recordings
from drowsebench.bench.studies.calibration import calibrate
from drowsebench.bench.studies.calibration.findings import of_participant, of_population
from drowsebench.bench.studies.calibration.fitting import fit
from drowsebench.bench.studies.calibration.study import observe
from drowsebench.bench.studies.calibration.traits import TRAITS
from drowsebench.bench.studies.realism import realism
from drowsebench.bench.workers import Workers
from drowsebench.scenarios import load_scenario

# Away from the default population, or a fit that did nothing would pass. Some effects vanish, and some change sign.
KNOWN = {
    "body_signs": "1",
    "heart_rate_bpm": "{ normal = [62, 7] }",
    "pulse_rise_s": "{ normal = [0.22, 0.02] }",
    "breath_rate_per_min": "{ normal = [18, 2] }",
    "eda_level_us": "{ lognormal = [12, 0.4] }",
    "creep": "{ lognormal = [1.5, 0.2] }",
    "heart_rate_change": "{ normal = [0.08, 0.06] }",
    "breath_rate_change": "{ normal = [0, 0.08] }",
    "eda_level_change": "{ normal = [0.3, 0.2] }",
    "steering_signs": "{ normal = [0.5, 0.2] }",
}
# For each set: its folder, how its names start, where the sensors were, and the shortest half that has a window.
SETS = (
    ("physio/signals", "bidmc", "finger", 120),
    ("physio/signals", "stresspredict", "wrist", 120),
    ("physio/signals", "physiokit", "finger", 120),
    ("physio/signals", "drivedb", "finger", 120),
    ("steering/human", "udacity_hmb1", "finger", 60),
)


def recovery(scratch: Path, drivers: str = "10") -> None:
    overrides = ["sleepiness.shift=0", *(f"driver.{name}={draw}" for name, draw in KNOWN.items())]
    generate("ring-gradual", scratch, format="mdf", drivers=int(drivers), split="test", overrides=overrides, jobs=1)
    recordings = find_recordings(scratch)
    truths = [each.load().truth.traits for each in recordings]
    people = [observe(None, "finger", each) for each in recordings]
    with Workers(1) as workers:
        estimates = fit(people, workers, lambda done, total: None)
    persons = [{found.name: found for found in of_participant(*pair)} for pair in zip(people, estimates, strict=True)]
    print("trait: default, true and fitted usual value | one driver: RMS error, r, within 2 SE, determined, of")
    for usual in of_population(people, estimates):
        name, trait = usual.name, TRAITS[usual.name]
        pairs = [(each[name], truth[name]) for each, truth in zip(persons, truths, strict=True)]
        if not (pairs := [(found, value) for found, value in pairs if found.value is not None]):
            continue
        fitted, error, true = np.array([(found.value, found.error, value) for found, value in pairs]).T
        centre = trait.value(np.mean([trait.score(truth[name]) for truth in truths]))
        determined = sum(not found.doubt for found, _ in pairs)
        print(
            f"{name:24}{trait.value(0):7.3g}{centre:9.3g}{usual.value:9.3g} ±{usual.error:<8.2g}"
            f"|{np.sqrt(np.mean((fitted - true) ** 2)):8.2g}{np.corrcoef(fitted, true)[0, 1]:6.2f}"
            f"{np.sum(np.abs(fitted - true) <= 2 * error):4}{determined:4}{len(pairs):4}"
        )


def halves(scratch: Path, data: str) -> None:
    print("Kolmogorov-Smirnov distance from the second halves, and the classifier's AUC: default, then calibrated")
    for folder, start, placement, least_s in SETS:
        found = [each for each in find_recordings(Path(data, folder)) if each.name.startswith(start)]
        cuts = [(each, half_s) for each in found if (half_s := int(each.load().duration_s / 2)) >= least_s]
        first, second = (
            [replace(each, reading=Reading(span=span.format(half_s))) for each, half_s in cuts]
            for span in (":{}", "{}:")
        )
        calibrate(first, population := scratch / f"{start}.toml", placement=placement, jobs=1)
        base = ["duration=8min", f"sensors.placement={placement}"]
        studies = [
            realism(second, load_scenario("ring-alert", base + more), jobs=1)
            for more in ([], [f"population={population}"])
        ]
        for before, after in zip(*(study.matches for study in studies), strict=True):
            was, now = distances(before), distances(after)
            aucs = ""
            if before.separability:
                aucs = f", AUC {before.separability.auc:.2f} to {after.separability.auc:.2f}"
            print(
                f"{start} ({len(cuts)}) {before.label}: {was.mean():.2f} to {now.mean():.2f}, "
                f"closer in {np.sum(now < was)} of {len(was)} statistics{aucs}"
            )


def distances(match) -> np.ndarray:
    found = []
    for name in match.real.people[0].statistics:
        sides = [
            np.concatenate([each.statistics[name] for each in side.people]) for side in (match.real, match.synthetic)
        ]
        if np.isfinite(sides[0]).any():
            found.append(ks_2samp(*(side[np.isfinite(side)] for side in sides), method="asymp").statistic)
    return np.array(found)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"recovery": recovery, "halves": halves}[sys.argv[1]](Path(scratch), *sys.argv[2:])
