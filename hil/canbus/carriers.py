"""How a channel goes into DBC signals: as a measure in some unit, or as a code for each of its levels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Channel, Floats
from ...scenarios import InputError
from ...scenarios.files import choices
from .dbc import DbcSignal, usual_unit
from .settings import SentSignal

# For a channel's unit, how many of each other unit make one of it.
_CONVERSIONS: dict[str, dict[str, float]] = {
    "deg": {"degree": 1, "degrees": 1, "°": 1, "rad": math.pi / 180},
    "deg/s": {"deg/sec": 1, "degrees/s": 1, "°/s": 1, "°/sec": 1, "rad/s": math.pi / 180, "rad/sec": math.pi / 180},
    "m/s": {"km/h": 3.6, "kph": 3.6, "kmh": 3.6, "mph": 3600 / 1609.344},
    "m": {"cm": 100, "mm": 1000},
    "m/s2": {"m/s^2": 1, "m/s²": 1},
    "deg/s2": {"deg/s^2": 1, "°/s²": 1, "rad/s2": math.pi / 180, "rad/s^2": math.pi / 180},
}
_SHARE_CONVERSIONS = {"-": 1.0, "%": 100.0, "percent": 100.0}


@dataclass(frozen=True)
class Measure:
    """A channel, or its derivative, in a signal that holds it times `factor`. Further signals may hold parts of it."""

    slot: DbcSignal
    factor: float
    fine: DbcSignal | None = None
    sign: DbcSignal | None = None
    drops_sign: bool = False
    is_derivative: bool = False

    @property
    def span(self) -> tuple[float, float]:
        """The least and the most that it holds, in the channel's unit."""
        low, high = _ends(self.slot) + (_ends(self.fine) if self.fine else 0)
        if self.sign or self.drops_sign:
            low = -high
        return min(low / self.factor, high / self.factor), max(low / self.factor, high / self.factor)

    @property
    def step(self) -> float:
        """Between the values that it holds, in the channel's unit."""
        signal = (self.fine or self.slot).signal
        return 0 if signal.is_float else abs(signal.scale / self.factor)

    def columns(self, values: Floats) -> dict[str, Floats]:
        """The raw values, by the name of their signal."""
        signed = values * self.factor
        held = np.abs(signed) if self.sign or self.drops_sign else signed
        coarse = _nearest_raw(self.slot, held - (_ends(self.fine).mean() if self.fine else 0))
        columns = {self.slot.signal.name: coarse}
        if self.fine:
            columns[self.fine.signal.name] = _nearest_raw(self.fine, held - _physical(self.slot, coarse))
        if self.sign:
            columns[self.sign.signal.name] = (signed < 0).astype(np.float64)
        return columns

    def quantise(self, values: Floats) -> Floats:
        return self.values(self.columns(values))

    def values(self, columns: Mapping[str, Floats]) -> Floats:
        """The reverse of `columns`."""
        held = _physical(self.slot, columns[self.slot.signal.name])
        if self.fine:
            held += _physical(self.fine, columns[self.fine.signal.name])
        if self.sign:
            held *= 1 - 2 * columns[self.sign.signal.name]
        return held / self.factor


@dataclass(frozen=True)
class Codes:
    """A state in one signal or several."""

    raw: Mapping[DbcSignal, Mapping[int, float]]  # each signal's raw value, at each level

    def columns(self, values: Floats) -> dict[str, Floats]:
        """The raw values, by the name of their signal."""
        return {
            slot.signal.name: np.select([values == level for level in codes], list(codes.values()), np.nan)
            for slot, codes in self.raw.items()
        }

    def quantise(self, values: Floats) -> Floats:
        return values


def carrier_for(channel: Channel, sent: SentSignal, slots: list[DbcSignal], key: str) -> Measure | Codes:
    """`slots` are the signals that `sent` names, and `key` is where the unit file gives it."""
    _refuse_foreign_keys(channel, sent, key)
    if strangers := [slot for slot in slots if slot.message is not slots[0].message]:
        raise InputError(f"{key}: got {slots[0]} and {strangers[0]}; allowed: two signals of one message")
    if sent.left:
        left, right = slots
        return Codes({left: _lamp(left, 1, f"{key}.left"), right: _lamp(right, -1, f"{key}.right")})
    if channel.levels:
        codes = _named_codes if sent.values else _own_codes
        return Codes({slots[0]: codes(channel, sent, slots[0], key)})
    measure = Measure(
        slots[0],
        factor=(sent.best or _unit_factor(channel, sent, slots[0], key)) * (-1 if sent.invert else 1),
        fine=slots[1] if sent.fine else None,
        sign=slots[-1] if sent.sign else None,
        drops_sign=sent.magnitude,
        is_derivative=sent.derivative,
    )
    _require_fitting_parts(measure, key)
    if _is_fraction(channel) and not sent.best and measure.step >= 1:
        raise InputError(
            f"{key}.best: is needed, as {slots[0]} holds only whole numbers; give its value where {channel.name} "
            'is 1, such as 3, or unit = "%"'
        )
    return measure


def _is_fraction(channel: Channel) -> bool:
    """The eyelid is no share, as it may pass 1."""
    return channel.is_share or channel.name == "eyelid"


def _physical(slot: DbcSignal, raw: Floats) -> Floats:
    return raw * slot.signal.scale + slot.signal.offset


def _ends(slot: DbcSignal) -> Floats:
    return np.sort(_physical(slot, np.array(slot.limits, np.float64)))


def _nearest_raw(slot: DbcSignal, physical: Floats) -> Floats:
    signal = slot.signal
    raw = np.clip((physical - signal.offset) / signal.scale, *slot.limits)
    return raw.astype(f"f{signal.length // 8}").astype(np.float64) if signal.is_float else np.rint(raw)


def _require_fitting_parts(measure: Measure, key: str) -> None:
    coarse, fine, sign = measure.slot, measure.fine, measure.sign
    if fine and not abs(coarse.signal.scale) * 0.999 <= np.ptp(_ends(fine)) + abs(fine.signal.scale) < math.inf:
        raise InputError(f"{key}.fine: got {fine}; allowed: a signal whose range fills a step of {coarse}")
    if sign and sign.bit_limits != (0, 1):
        raise InputError(f"{key}.sign: got {sign}; allowed: a single unsigned bit")
    if measure.is_derivative and (coarse.signal.minimum, coarse.signal.maximum) == (0, 1):
        raise InputError(f"{key}: {coarse} would saturate at 1, a DBC editor's default; give its range in [can.ranges]")
    if measure.is_derivative and not measure.span[0] < 0 < measure.span[1]:
        raise InputError(f"{key}: {coarse} holds only one sign of a derivative; give sign, or magnitude = true")


def _refuse_foreign_keys(channel: Channel, sent: SentSignal, key: str) -> None:
    if sent.left:
        allowed = ["left", "right"] if "left" in channel.levels else []
    elif channel.levels:
        allowed = ["values"] if sent.values or "left" not in channel.levels else ["invert"]
    elif _is_fraction(channel):
        allowed = ["best"] if sent.best else ["unit"]
    else:
        allowed = ["unit", "invert", "sign", "fine", "magnitude", "derivative"]
    if foreign := sorted(sent.model_fields_set - {"signal", "rate_hz", *allowed}):
        raise InputError(
            f"{key}.{foreign[0]}: does not apply here; allowed: {', '.join(allowed or ['signal'])}, rate_hz"
        )


def _unit_factor(channel: Channel, sent: SentSignal, slot: DbcSignal, key: str) -> float:
    own_unit = channel.unit.lower()
    if sent.derivative:
        own_unit += "2" if own_unit.endswith("/s") else "/s"
    units = {own_unit: 1.0} | (_SHARE_CONVERSIONS if _is_fraction(channel) else _CONVERSIONS.get(own_unit, {}))
    unit = usual_unit(sent.unit or slot.unit).lower()
    if unit not in units:
        given = f"got {sent.unit!r}" if sent.unit else f"is needed, as the DBC gives {unit!r} for {slot}"
        raise InputError(f"{key}.unit: {given}; {choices(unit, list(filter(None, units)))}")
    return units[unit]


def _lamp(slot: DbcSignal, lit_at: int, key: str) -> dict[int, float]:
    if slot.signal.length > 1 and slot.names.get(1, "on").lower() not in ("on", "active"):
        raise InputError(f"{key}: the bench sends 1 for on, which is {slot.names[1]!r} in {slot}")
    return {level: slot.raw(int(level == lit_at), key) for level in (-1, 0, 1)}


def _named_codes(channel: Channel, sent: SentSignal, slot: DbcSignal, key: str) -> dict[int, float]:
    if set(sent.values) != set(channel.levels):
        raise InputError(f"{key}.values: got {', '.join(sent.values)}; allowed: each of {', '.join(channel.levels)}")
    codes: dict[int, float] = {
        channel.levels[name]: slot.raw(choice, f"{key}.values.{name}") for name, choice in sent.values.items()
    }
    if len(set(codes.values())) < len(codes):
        raise InputError(f"{key}.values: two are the same value of {slot}; each needs its own")
    return codes


def _own_codes(channel: Channel, sent: SentSignal, slot: DbcSignal, key: str) -> dict[int, float]:
    """The levels as they are, unless the signal cannot hold them or has codes with meanings of their own."""
    measure = Measure(slot, -1 if sent.invert else 1)
    levels = np.array(list(channel.levels.values()), np.float64)
    has_own_codes = slot.names and slot.signal.length > 1
    if has_own_codes or not np.allclose(measure.quantise(levels), levels):
        why = f"names its codes: {', '.join(slot.names.values())}" if has_own_codes else "cannot hold the bench's"
        form = ", ".join(f"{name} = ..." for name in channel.levels)
        raise InputError(f"{key}.values: is needed, as {slot} {why}; give values = {{ {form} }}")
    return dict(zip(channel.levels.values(), measure.columns(levels)[slot.signal.name].tolist(), strict=True))
