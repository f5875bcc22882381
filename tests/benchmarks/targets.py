"""Print each figure beside its target, and fail if one is missed."""

from itertools import chain


def judge(*groups):
    missed = 0
    for name, figure, relation, target in chain(*groups):
        met = figure >= target if relation == ">=" else figure <= target
        missed += not met
        print(f"{'ok    ' if met else 'MISSED'} {figure:7.3g} (target {relation} {target:g})  {name}", flush=True)
    raise SystemExit(bool(missed))
