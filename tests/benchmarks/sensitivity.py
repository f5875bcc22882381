"""What the gates catch on the whole of `standard`, and how soon `search` finds a blind spot. Nothing here is timed."""

import tempfile
from collections import Counter
from pathlib import Path

from targets import judge

from drowsebench import bench

PLANTED = Path(__file__).parents[1] / "planted"


def regressions():
    detector = f"{PLANTED / 'regressions.py'}:Planted"
    with tempfile.TemporaryDirectory() as baseline:
        before = bench.run("standard", detector, out=baseline).summary
        for harm in ("none", "slow", "jumpy", "dead", "fast hearts", "bus"):
            results = bench.run("standard", detector, params={"harm": harm, "margin": 0.2}, baseline=baseline)
            changes = [
                f"{name} {before[name]:.2f} to {results.summary[name]:.2f}"
                for name in ("in_time_rate", "false_alarms_per_hour")
            ]
            named = [
                dict(Counter(getattr(each, part) for each in results.comparison.worse_drives).most_common(4))
                for part in ("scenario", "driver")
            ]
            failed = [check.name.removesuffix(" against the baseline") for check in results.checks if not check.passed]
            name = f"gates failed by {harm!r}: {failed[:4]}; {changes}; most named: {named}"
            yield name, len(failed), *(("<=", 0) if harm == "none" else (">=", 1))


def drives_to_a_failure(attempts):
    """All of them, if none failed."""
    return next((count for count, each in enumerate(attempts, 1) if each.failure), len(attempts))


def blind_spot():
    files, needed = (PLANTED / "ranges.toml", f"{PLANTED / 'blind_spot.py'}:Blind"), {}
    for sampler in ("tpe", "random"):
        searches = [bench.search(*files, drives=2000, seed=n, sampler=sampler, stop_at_first=True) for n in range(8)]
        needed[sampler] = [drives_to_a_failure(each.attempts) for each in searches]
    yield f"drives to the first failure, by seed: {needed}", sum(needed["tpe"]) / sum(needed["random"]), "<=", 1 / 3


if __name__ == "__main__":
    judge(regressions(), blind_spot())
