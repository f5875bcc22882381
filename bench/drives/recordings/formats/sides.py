"""The indicator from a signal for each side, which is how most cars have it."""

from dataclasses import replace

import numpy as np

from .....pipeline.signals import CHANNELS, Floats
from .....scenarios import MAX_DURATION_S, InputError
from ..resampling import resample, usual_step_s
from ..states import ROUNDING, SIDES
from .part import Part, Trace

LONGEST_DARK_S = 0.8  # between two flashes of a lamp
LONGEST_STEP_S = 2.5  # as for any state
_INDICATOR = CHANNELS["indicator"]


def with_indicator(part: Part) -> Part:
    """The part with `indicator` in place of its two sides. Both at once are the hazard lights, and count as off."""
    sides = [part.traces[name] for name in SIDES if name in part.traces]
    if not sides:
        return part
    others = {name: trace for name, trace in part.traces.items() if name not in SIDES}
    is_asked_for = any(option.quantity in SIDES for option in part.options)
    if "indicator" in others and not is_asked_for:
        return replace(part, traces=others)
    if len(sides) == 1:
        if others and not is_asked_for:
            return replace(part, traces=others, notices=(*part.notices, f"passed over {sides[0].label}, only one side"))
        raise InputError(f"{part.path}: {sides[0].label}: is one side; map both {' and '.join(SIDES)} with --column")
    start_s = min(float(side.time_s[0]) for side in sides)
    duration_s = max(float(side.time_s[-1]) + usual_step_s(side.time_s) for side in sides) - start_s
    left, right = (_lit(part, side, start_s, min(duration_s, 2 * MAX_DURATION_S)) for side in sides)
    time_s = start_s + np.arange(len(left)) / _INDICATOR.rate_hz
    indicator = Trace(" and ".join(side.label for side in sides), time_s, left - right)
    return replace(part, traces=others | {"indicator": indicator})


def _lit(part: Part, side: Trace, start_s: float, duration_s: float) -> Floats:
    """1 while this side is on, at the indicator's rate. A lamp counts as on between its flashes."""
    where, advice = f"{part.path}: {side.label}", "To leave both sides out: --column indicator="
    exact = np.clip(side.values.round(), 0, 1)
    if len(wrong := side.values[np.abs(side.values - exact) > ROUNDING]):
        raise InputError(f"{where}: holds {wrong[0]:g}; allowed: 1 or on, 0 or off. {advice}")
    if usual_step_s(side.time_s[~np.isnan(exact)]) > LONGEST_STEP_S:
        raise InputError(f"{where}: is logged too seldom to tell a change from a gap; repeat its value. {advice}")
    lit = resample(side.time_s - start_s, exact, _INDICATOR, max(duration_s, 1 / _INDICATOR.rate_hz)).values
    on = np.flatnonzero(lit == 1)
    steps = np.diff(on)
    for at in np.flatnonzero((steps > 1) & (steps <= LONGEST_DARK_S * _INDICATOR.rate_hz)):
        lit[on[at] : on[at + 1]] = 1
    return lit
