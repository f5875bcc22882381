"""A drive's timeline, from how one subject or several answered it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...pipeline.detector import STATES
from ...pipeline.signals import CHANNELS, Floats
from ...scenarios import Scoring
from ..outputs import command_line
from ..scoring.checks import ChangedDrive
from ..scoring.drive_results import DriveResult
from ..scoring.outcome import EXCERPT_HZ, EYE_EXCERPT_HZ, Outcome
from ..scoring.parity import Parity
from ..scoring.run_record import Run
from ..scoring.spans import joined, overlap, spans_of
from ..scoring.states import scored_seconds
from ..scoring.truth import UNSCORED, GroundTruth
from .faults import fault_spans
from .formatting import what_happened, what_was_named
from .pages.timelines import Bookmark, DriveCommands, DriveTimeline, SignalPiece, SpanLane, SubjectTrack

_MOST_BOOKMARKS = 5  # of each kind
_MOST_STATE_BOOKMARKS = 3  # of each kind; the eyelid is kept for that many
_LONGEST_TRACEBACK = 4000  # characters, from its end
_LONGEST_SENTENCE = 2000


@dataclass(frozen=True)
class Played:
    """One drive, as one subject answered it. Stored results have no outcome, and so no scores or signals."""

    name: str
    run: Run
    drive: DriveResult
    outcome: Outcome | None
    folder: Path | None  # of the run's results

    @property
    def badness(self) -> float:
        """An episode without a timely warning weighs as much as four false alarms, or four states that are wrong.

        Without a KSS, each alarm counts.
        """
        if self.drive.status == "error":
            return math.inf
        if (tally := self.drive.tally) is None:
            return len(self.drive.alarms)
        kinds = self.drive.closures.failure_times_s(self.run.scoring) if self.drive.closures else []
        return 4 * sum(not each.in_time for each in tally.episodes) + tally.false_alarms + sum(map(len, kinds))


def timeline(played: Sequence[Played]) -> DriveTimeline:
    """The bookmarks and the signals are those of the subject that did worst without breaking."""
    worst_first = sorted(played, key=lambda each: -each.badness)
    worst = next((each for each in worst_first if each.drive.status == "ok"), played[0])
    drive, outcome, rules = worst.drive, worst.outcome, worst.run.scoring
    bookmarks = _bookmarks(worst)
    if len(played) == 1:
        story = [what_happened(drive), *what_was_named(drive, rules)]
    else:
        story = [
            " ".join([f"{each.name}:", what_happened(each.drive), *what_was_named(each.drive, rules)])
            for each in played
        ]
        if bookmarks:
            story.append(f"The buttons go to the moments of {worst.name}.")
    return DriveTimeline(
        title=drive.label,
        story=[sentence[:_LONGEST_SENTENCE] for sentence in story],
        duration_s=drive.duration_s or 0.0,
        kss_from_s=dict(sorted((drive.kss_from_s or {}).items())),
        drowsy_kss=rules.drowsy_kss,
        tracks=[_track(each, place) for place, each in enumerate(played) if each.drive.status == "ok"],
        lanes=[
            *_truth_lanes(worst, rules),
            *_closure_lanes(worst),
            *_parting_lanes(drive),
            *(_event_lanes(outcome) if outcome else []),
        ],
        signals=_signals(outcome) if outcome else [],
        bookmarks=bookmarks,
        traceback=next((each.drive.traceback for each in played if each.drive.traceback), "")[-_LONGEST_TRACEBACK:],
        commands=[_commands(each) for each in worst_first if each.run.replay],
    )


def other_track(name: str, alarms: Floats, truth: GroundTruth | None, colour: int) -> SubjectTrack:
    """The alarms of another play of the drive, such as the baseline run's."""
    false_alarms = overlap(alarms, truth.alert_spans) if truth else np.empty((0, 2))
    return SubjectTrack(name=name, colour=colour, alarms=alarms, false_alarms=false_alarms)


def with_states(track: SubjectTrack, drive: DriveResult | ChangedDrive) -> SubjectTrack:
    if not drive.namings:
        return track
    named = {
        state: as_spans([(start_s, end_s) for start_s, end_s, own in drive.namings if own == state]) for state in STATES
    }
    tallies = drive.closures.states if drive.closures else {}
    return replace(
        track, states=named, false_states={state: as_spans(own.false_events) for state, own in tallies.items()}
    )


def as_spans(pairs: Sequence[tuple[float, float]]) -> Floats:
    return np.array(pairs, dtype=np.float64).reshape(-1, 2)


def _commands(played: Played) -> DriveCommands:
    view = _view_command(played.run, played.drive, played.folder) if played.folder else ""
    return DriveCommands(subject=played.name, replay=played.run.replay_command(played.drive), view=view)


def _view_command(run: Run, drive: DriveResult, folder: Path) -> str:
    words = ["drowsebench", "view", str(folder / "results.json"), "--only", drive.scenario]
    if drive.driver is not None:
        words += ["--driver", str(drive.driver)]
    if drive.world is not None and drive.world in run.world_options:
        words += ["--world", drive.world]
    return command_line(words)


def _track(played: Played, colour: int) -> SubjectTrack:
    alarms = as_spans(played.drive.alarms)
    counted = joined(as_spans([(each.start_s, each.end_s) for each in played.drive.false_alarms]))
    track = SubjectTrack(
        name=played.name,
        colour=colour,
        alarms=alarms,
        false_alarms=overlap(alarms, counted),
        scores=played.outcome.scores if played.outcome else None,
    )
    return with_states(track, played.drive)


def _truth_lanes(played: Played, rules: Scoring) -> list[SpanLane]:
    tally, outcome = played.drive.tally, played.outcome
    if tally is None:
        return []
    episodes = as_spans([(each.onset_s, each.end_s) for each in tally.episodes])
    lanes = [SpanLane(name="Episode", kind="episode", spans=episodes)]
    if outcome and outcome.levels is not None:
        every = outcome.truth(rules).episodes
        in_time = as_spans([(each.earliest_s, each.deadline_s) for each in every if not each.censored])
        lanes.append(SpanLane(name="In time", kind="in time", spans=in_time))
        unscored = {
            "Episode too late to count": as_spans([(each.onset_s, each.end_s) for each in every if each.censored]),
            "Under the activation speed": as_spans([]) if outcome.slow is None else outcome.slow,
            "No KSS": spans_of(outcome.levels == UNSCORED),
        }
        lanes += [SpanLane(name=name, kind="unscored", spans=spans) for name, spans in unscored.items()]
    return [lane for lane in lanes if len(lane.spans)]


def _closure_lanes(played: Played) -> list[SpanLane]:
    """Stored results hold only the closures that count, and only if the detector names states."""
    closures, outcome = played.drive.closures, played.outcome
    if closures is None:
        return []
    counted = as_spans([(each.start_s, each.end_s) for each in closures.states["microsleep"].results])
    shut = counted if outcome is None or outcome.closures_s is None else outcome.closures_s
    lanes = [SpanLane(name="Eyes shut", kind="closure", spans=shut)]
    for state in STATES:
        missed = as_spans([(each.start_s, each.end_s) for own, each in closures.misses() if own == state])
        lanes.append(SpanLane(name=f"Missed as {state}", kind="missed", spans=missed))
    if outcome and closures.is_itemised:
        unscored = spans_of(~scored_seconds(outcome, played.run.scoring))
        lanes.append(SpanLane(name="States are not scored", kind="unscored", spans=unscored))
    return [lane for lane in lanes if len(lane.spans)]


def _parting_lanes(drive: DriveResult) -> list[SpanLane]:
    spans = defaultdict(list)
    for each in parity.partings if (parity := Parity.of(drive)) else []:
        spans[each.what].append((each.start_s, each.end_s))
    return [SpanLane(name=what.capitalize(), kind="parting", spans=as_spans(rows)) for what, rows in spans.items()]


def _event_lanes(outcome: Outcome) -> list[SpanLane]:
    faults = [
        SpanLane(name=f"fault: {kind}", kind="fault", spans=joined(as_spans(times)), detail=effect)
        for (kind, effect), times in fault_spans(outcome).items()
    ]
    spans = defaultdict(list)
    for name, start_s, end_s in outcome.marks:
        spans[name].append((start_s, end_s))
    if outcome.departures_s is not None and len(outcome.departures_s):
        spans["lane departure"] = [(at_s, at_s) for at_s in outcome.departures_s.tolist()]
    events = sorted(spans.keys() - {lane.name for lane in faults})
    return [*faults, *(SpanLane(name=name, kind="event", spans=joined(as_spans(spans[name]))) for name in events)]


def _signals(outcome: Outcome) -> list[SignalPiece]:
    return [
        *_pieces(outcome.eye_excerpts_s, outcome.eye_excerpts, outcome.eye_channels, EYE_EXCERPT_HZ),
        *_pieces(outcome.excerpts_s, outcome.excerpts, outcome.excerpt_channels, EXCERPT_HZ),
    ]


def _pieces(
    starts_s: Floats | None, excerpts: NDArray[np.floating] | None, channels: Sequence[str], rate_hz: int
) -> list[SignalPiece]:
    if starts_s is None or excerpts is None:
        return []
    return [
        SignalPiece(channel=name, unit=CHANNELS[name].unit, start_s=start_s, rate_hz=rate_hz, values=values)
        for start_s, excerpt in zip(starts_s.tolist(), excerpts, strict=True)
        for name, values in zip(channels, excerpt, strict=True)
    ]


def _bookmarks(played: Played) -> list[Bookmark]:
    """The worst few of each kind, which are also those whose signals are kept, in the order of time."""
    drive, faults = played.drive, played.outcome.faults if played.outcome else []
    episodes = sorted(drive.tally.episodes if drive.tally else (), key=lambda each: each.latency_s is not None)
    longest_first = sorted(drive.false_alarms, key=lambda each: each.start_s - each.end_s)
    kinds = [
        [
            Bookmark(what="Missed onset", time_s=each.onset_s, tone="bad")
            if each.latency_s is None
            else Bookmark(what="Onset, warned late", time_s=each.onset_s, tone="warning")
            for each in episodes
            if not each.in_time
        ],
        [Bookmark(what="False alarm", time_s=each.start_s, tone="bad") for each in longest_first],
        [
            Bookmark(what="Warning in time", time_s=each.onset_s + (each.latency_s or 0), tone="good")
            for each in episodes
            if each.in_time
        ],
        [Bookmark(what=f"Fault {kind}", time_s=at_s, tone="grey") for kind, at_s, end_s, _ in faults if at_s < end_s],
        [Bookmark(what="Alarm", time_s=at_s, tone="grey") for at_s, _ in drive.alarms if drive.tally is None],
    ]
    if drive.closures:
        missed, false, late = (
            kind[:_MOST_STATE_BOOKMARKS] for kind in drive.closures.failure_times_s(played.run.scoring)
        )
        kinds += [
            [Bookmark(what=f"Missed {state}", time_s=at_s, tone="bad") for state, at_s in missed],
            [Bookmark(what=f"False {state}", time_s=at_s, tone="bad") for state, at_s in false],
            [Bookmark(what=f"Late {state}", time_s=at_s, tone="warning") for state, at_s in late],
        ]
    return sorted((each for kind in kinds for each in kind[:_MOST_BOOKMARKS]), key=lambda each: each.time_s)
