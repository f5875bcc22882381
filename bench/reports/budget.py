"""What `--budget` left out, which every report must say."""

from collections import Counter

from ..scoring.results import Results

_MOST_NAMED = 20


def left_out_by_scenario(results: Results) -> dict[str, tuple[int, int]]:
    """How many of a scenario's drives were left out, and how many were asked for."""
    left_out = Counter(each.scenario for each in results.run.budget.left_out) if results.run.budget else {}
    driven = Counter(each.scenario for each in results.drives)
    return {name: (count, count + driven[name]) for name, count in left_out.items()}


def budget_remarks(results: Results) -> list[str]:
    budget = results.run.budget
    if budget is None or not budget.left_out:
        return []
    allowed = f"{budget.allowed_s / 3600:.3g} h" if budget.allowed_s >= 3600 else f"{budget.allowed_s / 60:.3g} min"
    driven, asked = len(results.drives), len(results.drives) + len(budget.left_out)
    lines = [
        f"A budget of {allowed} took {driven:,} of {asked:,} drives. The figures and the verdict cover only those."
    ]
    counts = left_out_by_scenario(results)
    if absent := [name for name, (skipped, whole) in counts.items() if skipped == whole]:
        lines.append(f"Not driven at all: {_listed(absent)}.")
    if partly := [f"{name} ({whole - out} of {whole})" for name, (out, whole) in counts.items() if out < whole]:
        lines.append(f"Driven in part: {_listed(partly)}.")
    return lines


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
