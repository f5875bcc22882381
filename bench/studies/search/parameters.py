"""The ranges of a scenario in words, with their units."""

from typing import NamedTuple

from ....pipeline.signals import CHANNELS
from ....scenarios import Scenario
from ...scoring.traits import TRAITS
from .space import Place

_MINUTE_S, _HOUR_S = 60, 3600


class Parameter(NamedTuple):
    words: str
    unit: str = ""
    one: float = 1  # what one of that unit is in a scenario file

    @property
    def label(self) -> str:
        return f"{self.words} ({self.unit})" if self.unit else self.words

    def shown(self, value: float) -> float:
        return value / self.one

    def amount(self, value: float) -> str:
        return f"{self.shown(value):.3g}{'' if self.unit == '%' else ' '}{self.unit}".strip()

    def of(self, what: str) -> "Parameter":
        return self._replace(words=f"{self.words} of {what}")


_BY_KEY = {
    "duration": Parameter("length of the drive", "min", _MINUTE_S),
    "sleepiness.shift": Parameter("delay of the whole story", "min", _MINUTE_S),
    "sleepiness.waxing": Parameter("swing of the KSS around its trend", "KSS steps"),
    "sleepiness.waxing_time": Parameter("length of a swing of the KSS", "min", _MINUTE_S),
    "sleepiness.three_process.clock": Parameter("time of day at the start", "h", _HOUR_S),
    "sleepiness.three_process.start_level": Parameter("alertness before the first sleep", "on a scale from 1 to 16"),
    "sleepiness.three_process.time_on_task": Parameter("sleepiness that a long drive adds", "KSS steps"),
    "sleepiness.three_process.offset": Parameter("sleepiness beyond that of most drivers", "KSS steps"),
    "reports.noise": Parameter("noise in the driver's own ratings", "KSS steps"),
    "sensors.movement": Parameter("strength of movement artefacts", "times the usual"),
}
_OF_EVENTS_AND_FAULTS = {
    "at": Parameter("start", "min", _MINUTE_S),
    "duration": Parameter("length", "s"),
    "size": Parameter("strength", "times the usual"),
    "share": Parameter("share of frames", "%", 0.01),
    "size_bytes": Parameter("size", "bytes"),
    "every": Parameter("period", "s"),
    "by": Parameter("delay", "s"),
    "ppm": Parameter("clock error", "ppm"),
    "range_deg": Parameter("wheel range", "degrees"),
    "width_deg": Parameter("width", "degrees"),
}
_OF_SENSORS = {
    "rate_hz": Parameter("rate", "Hz"),
    "losses": Parameter("losses", "times the usual"),
    "hysteresis_m": Parameter("hysteresis at a line", "m"),
    "glare": Parameter("glare", "times the usual"),
    "foreshortening": Parameter("misreading of glances", "times the usual"),
    "sway": Parameter("sway", "times the usual"),
}


def parameter(scenario: Scenario, place: Place) -> Parameter:
    """The value at this place of the scenario. Things in lists are counted from 1."""
    match place:
        case ("driver", str(name)):
            words, unit = TRAITS[name]
            return Parameter(words, "%", 0.01) if unit.endswith("%") else Parameter(words, unit)
        case ("sleepiness", "kss", int(index), 0):
            return Parameter(f"time of KSS keyframe {index + 1}", "min", _MINUTE_S)
        case ("sleepiness", "kss", int(index), 1):
            return Parameter(f"sleepiness at keyframe {index + 1}", "KSS")
        case ("sleepiness", "three_process", "history", int(index), state):
            return Parameter(f"time {'asleep' if state == 'sleep' else 'awake'} on day {index + 1}", "h", _HOUR_S)
        case ("events", int(index), str(name)):
            return _OF_EVENTS_AND_FAULTS[name].of(f"event {index + 1}, {scenario.events[index].kind}")
        case ("faults", int(index), str(name)):
            return _OF_EVENTS_AND_FAULTS[name].of(f"fault {index + 1}, {scenario.faults[index].kind}")
        case ("rates", kind, state):
            return Parameter(f"rate of {kind} {'at KSS 9' if state else 'when alert'}", "an hour")
        case ("sensors", str(channel), str(name)):
            return _OF_SENSORS.get(name, Parameter(name, CHANNELS[channel].unit)).of(f"the {channel} sensor")
        case ("track", int(index), "length"):
            return Parameter(f"length of stretch {index + 1} of the road", "km", 1000)
    return _BY_KEY[".".join(map(str, place))]
