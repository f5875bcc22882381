"""`eyes` on `ncap` and on `standard`, and what eyes add to `fusion` in each world.

    python tests/benchmarks/eyes_detector.py [MODEL.json]

Without a model from `train fusion-eyes --drivers 40 --seed 2022`, it trains one first.
"""

import sys
import tempfile
from pathlib import Path

from targets import judge

from drowsebench import bench
from drowsebench.bench.scoring.differences import Pair, differences
from drowsebench.pipeline.detector import STATES

SLOW_EYES = f"{Path(__file__).parents[1]}/planted/slow_eyes.py:SlowEyes"
SEEDS = range(5)
FOR_FUSION = ["sudden-onset", "motorway-gradual"]  # two of `standard`: all fifteen would take too long
COMPARED = ("in_time_rate", "false_alarms_per_hour", "balanced_accuracy")
SHOWN = (*COMPARED, "latency_median_s", "auc", "warned_before_departure_rate")
OF_STATES = [f"{state}_{name}" for state in STATES for name in ("closures", "detected_rate", "false_per_hour")]


def show(title, results, names):
    print(title)
    for name in names:
        print(f"    {name}: {results.summary[name]}, interval {results.intervals.get(name)}")


def on_ncap():
    runs = [bench.run("ncap", "eyes", seed=seed) for seed in SEEDS]
    for seed, each in zip(SEEDS, runs, strict=True):
        show(f"ncap, seed {seed}", each, [*OF_STATES, *(f"{state}_latency_p90_s" for state in STATES)])
    yield "seeds on which eyes passes ncap", sum(each.verdict == "pass" for each in runs), ">=", len(SEEDS)
    slow = bench.run("ncap", SLOW_EYES)
    yield "limits of ncap that it misses, half a second slow", sum(not each.passed for each in slow.checks), ">=", 3


def over_the_timer(results):
    return results.summary["in_time_rate"] - results.baselines["timer"].metrics["in_time_rate"]


def without_signs():
    results = bench.run("standard", "eyes", overrides=["driver.effect=0"])
    show("standard, effect = 0", results, SHOWN)
    yield "with effect = 0, the AUC's distance from 0.5", abs(results.summary["auc"] - 0.5), "<=", 0.05
    yield "with effect = 0, warned in time, less the timer's share", over_the_timer(results), "<=", 0.05


def in_each_world():
    for world, results in bench.run("standard", "eyes", world="all").by_world().items():
        show(f"standard in {world}", results, [*SHOWN, *OF_STATES, "microsleep_latency_median_s"])
        yield f"{world}: warned in time, less the timer's share", over_the_timer(results), ">=", 0


def added_to_fusion(model):
    fusion, both = bench.side_by_side(FOR_FUSION, ["fusion", model], drivers=30, world="all").results.values()
    for world, results in fusion.by_world().items():
        pairs = [Pair(*each) for each in zip(results.drives, both.in_world(world).drives, strict=True)]
        for gain in differences(pairs, None, COMPARED, 0.95):
            low, high = gain.interval
            print(f"    {gain.metric}: {gain.before:.3f}, with eyes {gain.after:.3f}; gain {low:+.3f} to {high:+.3f}")
        before, after = results.summary["auc"], both.in_world(world).summary["auc"]
        yield f"{world}: what eyes add to fusion's AUC of {before:.3f}", after - before, ">=", 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        model = sys.argv[1] if sys.argv[1:] else f"{folder}/fusion-eyes.json"
        if not sys.argv[1:]:
            bench.train("fusion-eyes", out=model, drivers=40, seed=2022)
        judge(on_ncap(), without_signs(), in_each_world(), added_to_fusion(model))
