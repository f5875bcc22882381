"""Where and when a unit parts from the detector that it should implement."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from ...pipeline.detector import STATES, State, depth_of
from ...pipeline.signals import Flags, Floats
from ...pipeline.stepping import Response
from .checks import Check
from .drive_results import DriveResult
from .record import Record
from .spans import joined, spans_of

LEAST_AGREEMENT = 0.99
TOLERANCE_OF_RANGE = 0.0005  # of the detector's scores in the drive, as a score has no scale of its own
SAME_ALARM_S = 60.0  # alarms that do not overlap are still one and the same if they start this close
SAME_PARTING_S = 10.0
MOST_PARTINGS = 100


class Divergence(Record):
    what: Literal["alarm only in the unit", "alarm only in the detector", "scores differ", "states differ"]
    start_s: float
    end_s: float


class AlarmStart(Record):
    """When one alarm came on in each. None for the one that never gave it."""

    detector_s: float | None
    unit_s: float | None

    @property
    def delay_s(self) -> float | None:
        return None if self.detector_s is None or self.unit_s is None else self.unit_s - self.detector_s

    def __str__(self) -> str:
        if self.delay_s is not None:
            return f"the alarm at {self.detector_s:g} s comes {self.delay_s:+g} s later in the unit"
        if self.unit_s is None:
            return f"the unit lacks the alarm at {self.detector_s:g} s"
        return f"the unit adds an alarm at {self.unit_s:g} s"


class ScoreAgreement(Record):
    seconds: int  # those in which the detector has a score
    agreement: float
    tolerance: float
    largest_difference: float | None  # None if the unit had a score in none of them


class StateAgreement(Record):
    """Of one state, such as a microsleep."""

    in_detector: int  # how often it was named
    in_unit: int
    matched: int  # namings that start and end within a step of the other's


class Parity(Record):
    """One drive. It is kept in the drive's diagnostics."""

    against: str
    step_s: float
    alarm_agreement: float  # the share of the drive with the same alarm state
    starts: list[AlarmStart]
    scores: ScoreAgreement | None
    partings: list[Divergence]  # the earliest
    states: dict[State, StateAgreement] = Field(default_factory=dict)  # those that either named

    @classmethod
    def of(cls, drive: DriveResult) -> "Parity | None":
        return cls.model_validate(drive.diagnostics["parity"]) if "parity" in drive.diagnostics else None

    @property
    def stray_starts(self) -> list[AlarmStart]:
        return [each for each in self.starts if each.delay_s is None or abs(each.delay_s) > self.step_s + 1e-9]

    def checks(self) -> list[Check]:
        required = f"required: {LEAST_AGREEMENT:.0%}"
        same_alarms = Check(
            name="the same alarms",
            passed=self.alarm_agreement >= LEAST_AGREEMENT,
            detail=f"the alarm agrees with {self.against} for {percent(self.alarm_agreement)} of the time; {required}",
        )
        stray = self.stray_starts
        detail = f"{len(stray)} of {len(self.starts)} alarms do not start within {self.step_s:g} s of {self.against}'s"
        if stray:
            detail += f"; first, {stray[0]}"
        same_starts = Check(name="alarms start within one step", passed=not stray, detail=detail)
        same_states = [
            Check(
                name=f"the same {state} states",
                passed=each.matched == each.in_detector == each.in_unit,
                detail=f"{state} was named {each.in_unit} times by the unit and {each.in_detector} times by "
                f"{self.against}; {each.matched} of these start and end within {self.step_s:g} s of each other",
            )
            for state, each in self.states.items()
        ]
        if self.scores is None:
            return [same_alarms, same_starts, *same_states]
        same_scores = Check(
            name="the same scores",
            passed=self.scores.agreement >= LEAST_AGREEMENT,
            detail=f"the score is within {self.scores.tolerance:.2g} of {self.against}'s in "
            f"{percent(self.scores.agreement)} of seconds; {required}",
        )
        return [same_alarms, same_starts, same_scores, *same_states]

    def as_diagnostics(self) -> dict[str, object]:
        """The entries that hold it in a drive's diagnostics. A check is stored as a list of its fields."""
        checks = [[check.name, check.passed, check.detail] for check in self.checks()]
        return {"parity": self.model_dump(), "checks": checks}


def drive_checks(drive: DriveResult) -> list[Check]:
    """The checks of one drive against its detector. There are none without `--against`."""
    parity = Parity.of(drive)
    return parity.checks() if parity else []


def parity_checks(drives: Sequence[DriveResult]) -> list[Check]:
    """The checks of every drive, and a failed one if the run had no alarm to compare.

    A unit that cannot warn would otherwise equal a detector that had no cause to.
    """
    checks = [
        Check(
            name=f"{check.name} in {drive.label}",
            passed=check.passed,
            detail=f"{drive.label}: {check.detail}",
            scenario=drive.scenario,
            people=[drive.person],
        )
        for drive in drives
        for check in drive_checks(drive)
    ]
    parities = [parity for drive in drives if (parity := Parity.of(drive))]
    if parities and not any(parity.starts for parity in parities):
        detail = (
            f"no alarm was compared: neither {parities[0].against} nor the unit raised one; "
            "use drowsier drives, such as hil-smoke"
        )
        checks.append(Check(name="an alarm was compared", passed=False, detail=detail))
    return checks


def percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{np.floor(share * 10_000 + 1e-9) / 100:g}%"


def compare_responses(
    unit: Response,
    detector: Response,
    duration_s: float,
    *,
    against: str,
    step_s: float,
    with_scores: bool = True,
    tolerance: float | None = None,
) -> Parity:
    unit_alarms = unit.alarms(duration_s)
    detector_alarms = detector.alarms(duration_s)
    extra = _without(unit_alarms, detector_alarms)
    lacking = _without(detector_alarms, unit_alarms)
    scores, apart = _scores(unit, detector, duration_s, step_s, tolerance) if with_scores else (None, np.empty((0, 2)))
    states, unmatched = _states(unit, detector, duration_s, step_s)
    spans = {
        "alarm only in the unit": extra,
        "alarm only in the detector": lacking,
        "scores differ": apart,
        "states differ": unmatched,
    }
    partings = sorted((start_s, end_s, what) for what, rows in spans.items() for start_s, end_s in rows.tolist())
    return Parity(
        against=against,
        step_s=step_s,
        alarm_agreement=1 - float(np.diff(extra).sum() + np.diff(lacking).sum()) / duration_s,
        starts=_starts(unit_alarms, detector_alarms),
        scores=scores,
        states=states,
        partings=[Divergence(what=what, start_s=start, end_s=end) for start, end, what in partings[:MOST_PARTINGS]],
    )


def _without(spans: Floats, others: Floats) -> Floats:
    """The parts of `spans` that `others` do not cover. All are rows of start and end."""
    edges = np.unique([*spans.ravel(), *others.ravel()])
    in_spans, in_others = (np.searchsorted(each.ravel(), edges[:-1], side="right") % 2 == 1 for each in (spans, others))
    pieces: Floats = np.column_stack([edges[:-1], edges[1:]])[in_spans & ~in_others]
    return pieces


def _starts(unit: Floats, detector: Floats) -> list[AlarmStart]:
    """Two alarms are paired if each starts nearest to the other."""
    starts, paired = [], set()
    for index, (start_s, end_s) in enumerate(detector.tolist()):
        unit_s = None
        if len(unit):
            nearest = int(np.abs(unit[:, 0] - start_s).argmin())
            from_s, to_s = unit[nearest].tolist()
            related = abs(from_s - start_s) <= SAME_ALARM_S or (from_s < end_s and start_s < to_s)
            if related and np.abs(detector[:, 0] - from_s).argmin() == index:
                unit_s = from_s
                paired.add(nearest)
        starts.append(AlarmStart(detector_s=start_s, unit_s=unit_s))
    starts += [
        AlarmStart(detector_s=None, unit_s=at_s) for i, at_s in enumerate(unit[:, 0].tolist()) if i not in paired
    ]
    return sorted(starts, key=lambda each: each.detector_s or each.unit_s or 0)


def _states(
    unit: Response, detector: Response, duration_s: float, step_s: float
) -> tuple[dict[State, StateAgreement], Floats]:
    """How well each state agrees, and the namings that have no match in the other."""
    agreements, unmatched = {}, [np.empty((0, 2))]
    for state in STATES:
        given, expected = (_namings(each, state, duration_s) for each in (unit, detector))
        if len(given) or len(expected):
            is_right, is_given = _have_a_match(given, expected, step_s), _have_a_match(expected, given, step_s)
            matched = int(min(is_right.sum(), is_given.sum()))
            agreements[state] = StateAgreement(in_detector=len(expected), in_unit=len(given), matched=matched)
            unmatched += [given[~is_right], expected[~is_given]]
    return agreements, joined(np.concatenate(unmatched))


def _namings(response: Response, state: State, duration_s: float) -> Floats:
    """Rows of start and end."""
    if response.depth is None:
        return np.empty((0, 2))
    return replace(response, alarm=response.depth == depth_of(state)).alarms(duration_s)


def _have_a_match(spans: Floats, others: Floats, within_s: float) -> Flags:
    """For each span, whether one of the others starts and ends this near it."""
    within_s += 1e-9
    firsts = others[:, 0].searchsorted(spans[:, 0] - within_s)
    stops = others[:, 0].searchsorted(spans[:, 0] + within_s, side="right")
    candidates = zip(spans[:, 1], firsts, stops, strict=True)
    return np.array([np.any(abs(others[first:stop, 1] - end_s) <= within_s) for end_s, first, stop in candidates], bool)


def _scores(
    unit: Response, detector: Response, duration_s: float, step_s: float, tolerance: float | None
) -> tuple[ScoreAgreement | None, Floats]:
    """How well the scores agree, second by second, and the spans in which they do not. One may be a step late."""
    time_s = np.arange(int(duration_s), dtype=np.float64)
    given = unit.score_at(time_s)
    now = detector.score_at(time_s)
    before = detector.score_at(time_s - step_s)
    if not (scored := np.isfinite(now)).any():
        return None, np.empty((0, 2))
    if tolerance is None:
        tolerance = TOLERANCE_OF_RANGE * float(np.ptp(now[scored]))
    with np.errstate(invalid="ignore"):
        difference = np.fmin(np.abs(given - now), np.abs(given - before))
    apart = scored & ~(difference <= tolerance) & ~(np.isnan(given) & np.isnan(before))
    known = difference[scored & np.isfinite(difference)]
    scores = ScoreAgreement(
        seconds=int(scored.sum()),
        agreement=float(1 - apart.sum() / scored.sum()) if len(known) else 0.0,
        tolerance=tolerance,
        largest_difference=float(known.max()) if len(known) else None,
    )
    return scores, joined(spans_of(apart), SAME_PARTING_S)
