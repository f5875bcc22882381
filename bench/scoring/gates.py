"""The verdict: limits on metrics, and the comparison with a baseline."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...scenarios import InputError
from ...scenarios.files import choices
from ...scenarios.limits import Limit, parse_limit
from .comparison import Key, check_comparable, compare_results, parse_tolerances
from .results import Check, Results, Run, load_results


@dataclass(frozen=True)
class Gates:
    limits: tuple[Limit, ...]
    baseline: Results | None
    baseline_path: Path
    tolerances: dict[str, float]
    exact: bool

    @classmethod
    def of(
        cls,
        limits: Iterable[Limit] = (),
        require: Iterable[str] = (),
        baseline: str | Path | None = None,
        tolerances: Iterable[str] = (),
        exact: bool = False,
    ) -> "Gates":
        tolerances = list(tolerances)
        if baseline is None and (exact or tolerances):
            raise InputError("--exact and --tolerance compare with a baseline: give --baseline too")
        limits = (*limits, *map(parse_limit, [require] if isinstance(require, str) else require))
        results = None if baseline is None else load_results(baseline)
        return cls(limits, results, Path(baseline or ""), parse_tolerances(tolerances), exact)

    def check(self, run: Run, drives: Sequence[Key], out: str | Path | None) -> None:
        """Refuse, before any driving, what could not be judged afterwards."""
        names = dict.fromkeys(name for name, _, _ in drives)
        for limit in self.limits:
            if limit.scenario is not None and limit.scenario not in names:
                raise InputError(f"limit {limit}: no such scenario in this run; {choices(limit.scenario, names)}")
        if self.baseline:
            check_comparable(self.baseline, self.baseline_path, run, drives)
            if out is not None and self.baseline_path.resolve() in (
                Path(out).resolve(),
                Path(out, "results.json").resolve(),
            ):
                raise InputError(
                    f"{self.baseline_path}: this run would overwrite its own baseline; choose another --out"
                )

    def judge(self, results: Results) -> Results:
        checks = [*results.checks, *(_check(limit, results) for limit in self.limits)]
        comparison = None
        if self.baseline and results.verdict != "error":
            comparison, more = compare_results(self.baseline, results, self.tolerances, self.exact)
            checks += more
        failures = [check.detail for check in checks if not check.passed]
        verdict = "fail" if failures and results.verdict == "pass" else results.verdict
        update = {
            "verdict": verdict,
            "reasons": [*results.reasons, *failures],
            "checks": checks,
            "comparison": comparison,
        }
        return results.model_copy(update=update)


def compare(
    baseline: str | Path, candidate: str | Path, tolerances: Iterable[str] = (), exact: bool = False
) -> Results:
    """The candidate's results, judged against the baseline alone."""
    gates, results = Gates.of(baseline=baseline, tolerances=tolerances, exact=exact), load_results(candidate)
    gates.check(results.run, [drive.key for drive in results.drives], None)
    if results.verdict != "error":
        results = results.model_copy(update={"verdict": "pass", "reasons": []})
    return gates.judge(results.model_copy(update={"checks": []}))


def _check(limit: Limit, results: Results) -> Check:
    group = results if limit.scenario is None else results.scenarios.get(limit.scenario)
    value = group.summary[limit.metric] if group else None
    found = "undefined" if value is None else f"{value:.4g}"
    where = f" in {limit.scenario}" if limit.scenario else ""
    detail = f"{limit.metric}{where} is {found}; required: {limit.sign} {limit.value:g}"
    return Check(name=str(limit), passed=limit.holds(value), detail=detail)
