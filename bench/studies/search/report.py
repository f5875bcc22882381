"""What a search found: a scenario file for each distinct failure, and which parameters matter."""

import re
from pathlib import Path

import numpy as np
import tomli_w
from matplotlib.figure import Figure

from ....scenarios import Scoring
from ...outputs import MADE_BY, claim, write_texts
from ...reports.formatting import ReportTable, printable
from ...reports.study import write_study
from .study import Attempt, Search

MOST_FAILURES, MOST_PANELS = 10, 6
FOLDS, SHUFFLES = 4, 10
DISTINCT = 0.25  # failures differ if they lie this far apart in the ranges, weighed by how much each matters
_GOALS = {"latency": "worst latency, s (a miss: the drive's length)", "false-alarms": "false alarms an hour"}


def importances(search: Search) -> dict[str, float]:
    """The share of the harm's variance that each parameter explains, largest first.

    It is what a forest loses on drives that it has not seen when that parameter is shuffled, so chance earns about 0.
    """
    from sklearn.ensemble import ExtraTreesRegressor

    scored = [each for each in search.attempts if not np.isnan(each.harm)]
    rows = np.array([[each.shares[key] for key in search.space.draws] for each in scored])
    harm, losses = np.array([each.harm for each in scored]), np.zeros(len(search.space.draws))
    rng = np.random.default_rng(0)
    for fold in range(FOLDS if len(rows) >= 2 * FOLDS and harm.var() else 0):
        held = np.arange(len(rows)) % FOLDS == fold
        forest = ExtraTreesRegressor(100, min_samples_leaf=2, random_state=0).fit(rows[~held], harm[~held])
        same, truth = np.tile(rows[held], (SHUFFLES, 1)), np.tile(harm[held], SHUFFLES)
        error = np.mean((forest.predict(same) - truth) ** 2)
        for column in range(len(losses)):
            shuffled = same.copy()
            shuffled[:, column] = rng.choice(rows[:, column], len(same))
            losses[column] += (np.mean((forest.predict(shuffled) - truth) ** 2) - error) / (2 * FOLDS * harm.var())
    return dict(sorted(zip(search.space.draws, losses.clip(0, 1).tolist(), strict=True), key=lambda each: -each[1]))


def distinct_failures(search: Search, weights: dict[str, float]) -> list[Attempt]:
    """The worst of each group of like failures."""
    total = sum(weights.values())

    def apart(one: Attempt, other: Attempt) -> bool:
        gaps = [
            (weight / total if total else 1 / len(weights)) * abs(one.shares[key] - other.shares[key])
            for key, weight in weights.items()
        ]
        return one.broke != other.broke or sum(gaps) > DISTINCT

    kept: list[Attempt] = []
    for attempt in sorted(
        (each for each in search.attempts if each.failure), key=lambda each: -np.nan_to_num(each.harm, nan=np.inf)
    ):
        if len(kept) < MOST_FAILURES and all(apart(attempt, other) for other in kept):
            kept.append(attempt)
    return kept


def claim_search(out: Path) -> None:
    for name in ("search.md", "search.png", "failures.toml", *(f"failure-{n + 1}.toml" for n in range(MOST_FAILURES))):
        claim(out / name)


def write_search(search: Search, out: Path) -> list[ReportTable]:
    """A failure is its scenario as driver 0 of the seed drives it; failures.toml is the suite that says so."""
    claim_search(out)
    weights = importances(search)
    failures, texts, rows = distinct_failures(search, weights), {}, []
    for number, attempt in enumerate(failures, 1):
        named = {
            "name": f"{search.space.scenario.name[:180]} failure {number}",
            "description": printable(attempt.failure),
        }
        texts[out / f"failure-{number}.toml"] = search.space.written(attempt.values) | named
        where = ", ".join(f"{key} = {attempt.values[key]:g}" for key in list(weights)[:3])
        rows.append([f"failure-{number}.toml", attempt.failure[:100], where])
    if failures:
        changed = {name: value for name, value in search.scoring if value != getattr(Scoring(), name)}
        suite = {"scenarios": [path.name for path in texts], "drivers": 1, "seed": search.seed}
        texts[out / "failures.toml"] = suite | ({"scoring": changed} if changed else {})
    for stale in {out / "failures.toml", *(out / f"failure-{n + 1}.toml" for n in range(MOST_FAILURES))} - set(texts):
        stale.unlink(missing_ok=True)
    write_texts({path: f"# made by {MADE_BY}\n{_compact(tomli_w.dumps(content))}" for path, content in texts.items()})
    failed = sum(bool(each.failure) for each in search.attempts)
    note = (
        f"{failed} of {len(search.attempts)} drives failed. The search seeks failures out, so that is no failure rate."
    )
    tables = [
        ReportTable(f"Distinct failures: {len(failures)}", ["File", "What happened", "Where"], rows, note),
        ReportTable(
            "What matters",
            ["Parameter", "Share of the harm explained"],
            [[key, f"{weight:.0%}"] for key, weight in list(weights.items())[:MOST_PANELS]],
        ),
    ]
    write_study(out, "search", tables, {"search.png": picture(search, weights)})
    return tables


def picture(search: Search, weights: dict[str, float]) -> Figure:
    keys = list(weights)[:MOST_PANELS]
    columns = min(len(keys), 3)
    figure = Figure(figsize=(4 * columns + 0.5, 3.2 * -(-len(keys) // columns) + 0.3), layout="constrained")
    colours = ["#c02d2d" if each.failure else "#8a94a3" for each in search.attempts]
    for place, key in enumerate(keys, 1):
        axes = figure.add_subplot(-(-len(keys) // columns), columns, place)
        axes.scatter(
            [each.values[key] for each in search.attempts], [each.harm for each in search.attempts], 14, colours
        )
        axes.set(title=f"{key}: {weights[key]:.0%}")
    figure.supylabel(_GOALS[search.goal], fontsize="medium")
    figure.supxlabel("Each dot is a drive; red ones failed.", fontsize="medium")
    return figure


def _compact(toml: str) -> str:
    """Pairs of numbers on one line."""
    return re.sub(r"\[\n\s+([-\d.e+]+),\n\s+([-\d.e+]+),\n\s*\]", r"[\1, \2]", toml)
