"""The bench's terms. Each has this one name on every page."""

from ....scenarios import Scoring


def terms(rules: Scoring) -> dict[str, str]:
    """Each term with its meaning under these rules."""
    return {
        "KSS": "The Karolinska Sleepiness Scale, from 1 (extremely alert) to 9 (fighting sleep). "
        f"A driver is drowsy at {rules.drowsy_kss} or more, and alert at {rules.alert_kss} or less.",
        "Drive": "One driver in one scenario, or one recording.",
        "World": "A set of assumptions about how strongly sleepiness shows, and how good the sensors are.",
        "Episode": "A stretch in which the driver is not alert, and is drowsy at some point. It calls for a warning.",
        "Onset": "The first drowsy second of an episode.",
        "Alarm": "A time for which the detector's warning is on.",
        "Score": "How drowsy the detector takes the driver to be, on its own scale.",
        "Latency": "The time from the onset to the warning. A negative latency is an early warning.",
        "In time": f"An alarm is on during the episode, no more than {_time(rules.early)} before the onset "
        f"or {_time(rules.in_time)} after it. A warning after that is late.",
        "Miss": "An episode that got no warning at all.",
        "Alert time": f"The time in which the driver is alert and the detector can decide. It leaves out the first "
        f"{_time(rules.warm_up)} of a drive, and {_time(rules.recovery)} after each episode.",
        "False alarm": f"An alarm in alert time. A long one counts again every {_time(rules.false_alarm_span)}.",
        "Balanced accuracy": "The mean of two shares: drowsy time with the alarm on, and alert time with it off. "
        "Guessing gets 50%.",
        "AUC": "The chance that a drowsy second scores higher than an alert one. Guessing gets 0.5.",
        "Closure": "A time for which the eyes are truly shut. It qualifies as a microsleep after "
        f"{_time(rules.microsleep)}, as sleep after {_time(rules.sleep)} and as unresponsive after "
        f"{_time(rules.unresponsive)}, from {rules.closure_speed_kmh:g} km/h.",
        "State": f"What the detector calls a closure. It is false if it comes over {_time(rules.closure_tolerance)} "
        f"too early, without a closure, twice in one, or stays over {_time(rules.state_hold)} after the eyes open.",
        "95% interval": "How far a figure could move with other drivers. It comes from resampling these drivers.",
        "Blind baseline": "A detector that reads no signal, which yours has to beat. The best timer warns at fixed "
        "times, and the regular one at even gaps, both as often falsely as yours. The best clock stays on from a fixed "
        "time. The other two never warn and always warn.",
        "Baseline run": "An earlier run on the same drives, with which this one is compared.",
    }


def _time(seconds: float) -> str:
    return f"{seconds / 60:g} min" if seconds and seconds % 60 == 0 else f"{seconds:g} s"


TERMS = terms(Scoring())
