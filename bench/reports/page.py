"""report.html: one file that opens offline. Its script draws the charts from the data that this module picks."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...scenarios.metrics import METRICS
from ..scoring.assessment import Driven
from ..scoring.outcome import EXCERPT_HZ, Outcome
from ..scoring.parity import Parity
from ..scoring.results import DriveResult, Results
from ..scoring.worlds import weakest_world
from .formatting import ReportTable, blind_name, figure, headline, reasons, remarks, standing, worst_drives
from .tables import ddaw_line, tables

WORST_DRIVES, MOST_POINTS, MOST_MARKS = 12, 3600, 600


def page(results: Results, drives: Sequence[Driven]) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    worst = []
    for place, what in worst_drives(results, WORST_DRIVES):
        if isinstance(outcome := drives[place].outcome, Outcome):
            drive = results.drives[place]
            replay = results.run.replay_command(drive)
            worst.append({"label": drive.label, "how": what, "replay": replay, "chart": _timeline(drive, outcome)})
    charted_world = weakest_world(results.worlds) if results.has_several_worlds else None
    charted = results.in_world(charted_world)
    tallies = [drive.tally for drive in charted.drives if drive.tally]
    return templates.get_template("page.html").render(
        results=results,
        standing=standing(results),
        headline=headline(results),
        reasons=reasons(results),
        remarks=remarks(results),
        ddaw=ddaw_line(results),
        tables=[*tables(results), *filter(lambda table: table.rows, [_beside_blind(results)])],
        confusion=_confusion(charted) if tallies else None,
        charted_world=charted_world,
        broken=[drive for drive in results.drives if drive.status == "error"][:WORST_DRIVES],
        worst=worst,
        data={
            "latencies": [answer.latency_s for each in tallies for answer in each.episodes],
            "scoring": dict(results.run.scoring),
            "curve": [[point.false_alarms_per_hour, point.in_time_rate] for point in charted.trade_off],
            "points": [
                [name, metrics["false_alarms_per_hour"], metrics["in_time_rate"]]
                for name, metrics in [
                    ("detector", charted.summary),
                    *((key, each.metrics) for key, each in charted.baselines.items()),
                ]
            ],
            "drives": [each["chart"] for each in worst],
        },
    )


def _beside_blind(results: Results) -> ReportTable:
    def cell(metrics: dict[str, Any]) -> str:
        return " / ".join(figure(METRICS[name], metrics[name]) for name in ("in_time_rate", "false_alarms_per_hour"))

    rows = [
        [
            name,
            cell(group.summary),
            *(cell(group.baselines[key].metrics) for key in ("timer", "never", "always", "clock", "periodic")),
            blind_name("clock", group.baselines["clock"]),
        ]
        for name, group in results.scenarios.items()
        if group.baselines and len(results.scenarios) > 1
    ]
    headings = ["Scenario", "Detector", "Best timer", "Never", "Always", "Best clock", "Regular", "The clock"]
    note = "Warned in time / false alarms an hour. Fitted to one scenario, a timer or a clock does better."
    if results.has_several_worlds:
        note += " Each figure of the detector is from its worst world."
    return ReportTable("Each scenario beside its blind baselines", headings, rows, note)


def _confusion(results: Results) -> ReportTable:
    tallies = [drive.tally for drive in results.drives if drive.tally]
    rows = []
    for name, on, total in (("Drowsy", "true_positive_s", "drowsy_s"), ("Alert", "false_positive_s", "alert_s")):
        on_s, total_s = (sum(getattr(each, field) for each in tallies) for field in (on, total))
        rows.append(
            [
                name,
                *(
                    f"{part / 60:,.0f} min ({part / total_s:.0%})" if total_s else "-"
                    for part in (on_s, total_s - on_s)
                ),
            ]
        )
    return ReportTable("Second by second", ["Driver", "Alarm on", "Alarm off"], rows)


def _timeline(drive: DriveResult, outcome: Outcome) -> dict[str, Any]:
    step_s = int(outcome.duration_s // MOST_POINTS) + 1
    excerpts = () if outcome.excerpts is None else zip(outcome.excerpt_channels, outcome.excerpts, strict=True)
    parity = Parity.of(drive)
    partings = [(each.what, each.start_s, each.end_s) for each in parity.partings] if parity else []
    return {
        "duration": outcome.duration_s,
        "step": step_s,
        "kss": [] if outcome.levels is None else [level or None for level in outcome.levels[::step_s].tolist()],
        "score": [] if outcome.scores is None else _short(outcome.scores[::step_s]),
        "alarms": outcome.alarms.round(2).tolist(),
        "onsets": [each.onset_s for each in drive.tally.episodes] if drive.tally else [],
        "marks": sorted([*outcome.marks, *partings], key=lambda mark: mark[1] - mark[2])[:MOST_MARKS],
        "excerpts": [[name, _short(values)] for name, values in excerpts],
        "excerptFrom": outcome.excerpt_s,
        "excerptHz": EXCERPT_HZ,
    }


def _short(values: NDArray[np.floating]) -> list[float | None]:
    return [float(f"{value:.5g}") if math.isfinite(value) else None for value in values.tolist()]
