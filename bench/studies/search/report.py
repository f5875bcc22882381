"""What a search found: a scenario file for each distinct failure, and which parameters matter."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ....scenarios import Scoring
from ...outputs import MADE_BY, claim, write_texts
from ...reports.formatting import ReportTable, printable
from ...reports.study import write_study
from ..toml_files import toml_text
from .study import Attempt, Search

MAX_FAILURES = 10
MAX_PANELS = 6
FOLDS = 4
SHUFFLES = 10
DISTINCT = 0.25  # failures differ if their quantiles lie this far apart, weighed by how much each parameter matters
SUITE_FILE = "failures.toml"
FAILURE_FILES = [f"failure-{number}.toml" for number in range(1, MAX_FAILURES + 1)]
_GOALS = {"latency": "worst latency, s (a miss: the drive's length)", "false-alarms": "false alarms an hour"}


def importances(search: Search) -> dict[str, float]:
    """The share of the harm's variance that each parameter explains, largest first.

    It is the permutation importance in a forest, on drives that the forest has not seen, so chance earns about 0.
    """
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.inspection import permutation_importance

    scored = [each for each in search.attempts if not np.isnan(each.harm)]
    rows = np.array([[each.quantiles[key] for key in search.space.draws] for each in scored])
    harm = np.array([each.harm for each in scored])
    if len(rows) < 2 * FOLDS or not harm.var():
        return dict.fromkeys(search.space.draws, 0.0)
    added_errors = []
    for fold in range(FOLDS):
        held_out = np.arange(len(rows)) % FOLDS == fold
        forest = ExtraTreesRegressor(100, min_samples_leaf=2, random_state=0).fit(rows[~held_out], harm[~held_out])
        copies = np.flatnonzero(held_out).repeat(SHUFFLES)  # one shuffle of ten copies is quicker than ten of one
        found = permutation_importance(
            forest, rows[copies], harm[copies], scoring="neg_mean_squared_error", n_repeats=1, random_state=fold
        )
        added_errors.append(found.importances_mean)
    # Shuffling a parameter adds twice the variance that it explains to the squared error.
    shares = np.clip(np.mean(added_errors, axis=0) / (2 * harm.var()), 0, 1)
    return dict(sorted(zip(search.space.draws, shares.tolist(), strict=True), key=lambda each: -each[1]))


def distinct_failures(search: Search, weights: dict[str, float]) -> list[Attempt]:
    """The worst of each group of like failures. Drives that broke come first."""
    total = sum(weights.values())

    def differ(one: Attempt, other: Attempt) -> bool:
        gaps = [
            (weight / total if total else 1 / len(weights)) * abs(one.quantiles[key] - other.quantiles[key])
            for key, weight in weights.items()
        ]
        return one.broke != other.broke or sum(gaps) > DISTINCT

    failures = [each for each in search.attempts if each.failure]
    failures.sort(key=lambda each: -np.nan_to_num(each.harm, nan=np.inf))
    kept: list[Attempt] = []
    for attempt in failures:
        if len(kept) < MAX_FAILURES and all(differ(attempt, other) for other in kept):
            kept.append(attempt)
    return kept


def claim_search(out: Path) -> None:
    for name in ("search.md", "search.png", SUITE_FILE, *FAILURE_FILES):
        claim(out / name)


def write_search(search: Search, out: Path) -> list[ReportTable]:
    """Write the report, a scenario for each distinct failure, and a suite of those. Returns the tables."""
    claim_search(out)
    weights = importances(search)
    failures = distinct_failures(search, weights)
    files = _failure_files(search, failures)
    for stale in {SUITE_FILE, *FAILURE_FILES} - set(files):
        (out / stale).unlink(missing_ok=True)
    write_texts({out / name: f"# made by {MADE_BY}\n{toml_text(content)}" for name, content in files.items()})
    tables = [_failures_table(search, failures, weights), _importance_table(weights)]
    write_study(out, "search", tables, {"search.png": picture(search, weights)})
    return tables


def picture(search: Search, weights: dict[str, float]) -> Figure:
    """The harm of every drive against each of the parameters that matter most."""
    keys = list(weights)[:MAX_PANELS]
    columns = min(len(keys), 3)
    rows = math.ceil(len(keys) / columns)
    figure = Figure(figsize=(4 * columns + 0.5, 3.2 * rows + 0.3), layout="constrained")
    harms = [each.harm for each in search.attempts]
    colours = ["#c02d2d" if each.failure else "#8a94a3" for each in search.attempts]
    for place, key in enumerate(keys, 1):
        axes = figure.add_subplot(rows, columns, place, title=f"{key}: {weights[key]:.0%}")
        axes.scatter([each.values[key] for each in search.attempts], harms, s=14, c=colours)
    figure.supylabel(_GOALS[search.goal], fontsize="medium")
    figure.supxlabel("Each dot is a drive; red ones failed.", fontsize="medium")
    return figure


def _failure_files(search: Search, failures: Sequence[Attempt]) -> dict[str, dict[str, Any]]:
    """The content of each file, by name. A failure is that of driver 0 of the search's seed, which the suite sets."""
    files = {}
    for number, attempt in enumerate(failures, 1):
        files[FAILURE_FILES[number - 1]] = search.space.written(attempt.values) | {
            "name": f"{search.space.scenario.name[:180]} failure {number}",
            "description": printable(attempt.failure),
        }
    if failures:
        files[SUITE_FILE] = {"scenarios": list(files), "drivers": 1, "seed": search.seed}
        if changed := {name: value for name, value in search.scoring if value != getattr(Scoring(), name)}:
            files[SUITE_FILE]["scoring"] = changed
    return files


def _failures_table(search: Search, failures: Sequence[Attempt], weights: dict[str, float]) -> ReportTable:
    rows = []
    for file, attempt in zip(FAILURE_FILES, failures, strict=False):
        where = ", ".join(f"{key} = {attempt.values[key]:g}" for key in list(weights)[:3])
        rows.append([file, attempt.failure[:100], where])
    failed = sum(bool(each.failure) for each in search.attempts)
    return ReportTable(
        title=f"Distinct failures: {len(failures)}",
        headings=["File", "What happened", "Where"],
        rows=rows,
        note=f"{failed} of {len(search.attempts)} drives failed. "
        "The search seeks failures out, so that is no failure rate.",
    )


def _importance_table(weights: dict[str, float]) -> ReportTable:
    return ReportTable(
        title="What matters",
        headings=["Parameter", "Share of the harm explained"],
        rows=[[key, f"{weight:.0%}"] for key, weight in list(weights.items())[:MAX_PANELS]],
    )
