"""Why it misses, in words."""

from ..scoring.attribution import FEWEST_TO_NAME
from ..scoring.causes import Cause, Condition, Failure
from ..scoring.results import Results
from ..scoring.traits import TRAITS
from .formatting import ReportTable

_FAILURES: dict[Failure, str] = {"misses": "late or missed episodes", "false_alarms": "false alarms"}
_EVENTS = {
    "microsleep": "a microsleep",
    "yawn": "a yawn",
    "startle": "a startle",
    "rest-break": "a rest break",
    "lane-change": "a lane change",
    "jam": "a jam",
    "town": "a town",
    "loose-electrode": "a loose electrode",
    "belt-slip": "a slipping belt",
}
_CAVEATS = {
    "scenario and time": "",
    "time": " This compares scenarios, which differ in other ways too.",
    "scenario": " It comes at much the same time in every drive, so the time may be the cause.",
}


def condition_words(condition: Condition) -> str:
    """Such as "for drivers whose heart rate is over 78 beats a minute"."""
    name, side, limit = condition.name, condition.side, condition.limit or 0
    match condition.kind:
        case "trait":
            if name not in TRAITS:  # of a later version
                return f"for drivers whose {name} is {side} {limit:g}"
            return f"for drivers whose {TRAITS[name].words} is {side} {TRAITS[name].amount(limit)}"
        case "road":
            return f"on the road {name}"
        case "vehicle":
            return f"in a {name}"
        case "speed":
            return f"at {side} {limit:g} km/h"
        case "bends":
            return f"where the road turns by {side} {limit:g} degrees a km"
        case "kss":
            return f"at KSS {name}, the highest that counts as alert"
    if name.startswith("fault: "):
        return f"around the fault {name.removeprefix('fault: ')}"
    return f"around {_EVENTS.get(name, name.replace('-', ' '))}"


def cause_sentence(cause: Cause) -> str:
    where, rate, otherwise = condition_words(cause.condition), *_rates(cause)
    if cause.failure == "misses":
        found = f"{rate} of episodes get no warning in time {where}, against {otherwise} otherwise"
    else:
        found = f"There are {rate} false alarms an hour {where}, against {otherwise} otherwise"
    excess, interval = _excess(cause)
    sentence = (
        f"{found}. Like for like, that is {excess} (95% interval: {interval}). "
        f"It covers {cause.count} of the {cause.total} {_FAILURES[cause.failure]}."
    )
    if cause.condition.kind != "trait":
        sentence += _CAVEATS[cause.matched_by]
    if cause.alike:
        sentence += f" It accounts for most of an excess {', and '.join(map(condition_words, cause.alike))}."
    return sentence


def causes_note(results: Results) -> str:
    """How to read the findings, or why there are none."""
    if (causes := results.causes) is None:
        return ""
    few = [failure for failure, count in causes.drivers.items() if count < FEWEST_TO_NAME]
    having = {"misses": "an episode", "false_alarms": "alert time"}
    lines = [
        f"Too few drivers to say what goes with {_FAILURES[failure]}: that needs {FEWEST_TO_NAME} with "
        f"{having[failure]}, and this run has {causes.drivers[failure]}."
        for failure in few
    ]
    searched = [words for failure, words in _FAILURES.items() if failure not in few]
    tried = f"{causes.tried} traits, roads, events and other conditions"
    if causes.findings:
        lines.append(
            f"Of {tried}, these go with failures beyond chance, which names any in at most one run in twenty. "
            "What goes with a failure need not cause it, "
            "and a size that was picked for being large tends to be overstated."
        )
    elif searched:
        lines.append(
            f"None of {tried} goes with {' or '.join(searched)} beyond chance. "
            f"A weak link can hide among {max(causes.drivers.values())} drivers."
        )
    return " ".join(lines)


def causes_table(results: Results) -> ReportTable:
    """A row for each finding."""
    findings = results.causes.findings if results.causes else []
    rows = [
        [f"{_FAILURES[each.failure].capitalize()} {condition_words(each.condition)}", *_rates(each), *_excess(each)]
        for each in findings
    ]
    headings = ["", "Rate", "Otherwise", "Like for like", "95% interval"]
    drives = {row: each.drives for row, each in enumerate(findings)}
    return ReportTable("Why it misses", headings, rows, causes_note(results), drives=drives)


def _rates(cause: Cause) -> list[str]:
    style = ".0%" if cause.failure == "misses" else ".2f"
    return [f"{cause.rate:{style}}", f"{cause.rate_otherwise:{style}}"]


def _excess(cause: Cause) -> list[str]:
    """The size with its unit, and the interval."""
    scale, style, unit = (100, "+.0f", "points") if cause.failure == "misses" else (1, "+.2f", "an hour")
    excess, low, high = (f"{scale * value:{style}}" for value in (cause.excess, *cause.interval))
    return [f"{excess} {unit}", f"{low} to {high}"]
