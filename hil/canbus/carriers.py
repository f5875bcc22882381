"""How a channel goes into DBC signals: as a measure in some unit, or as a code for each of its levels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...pipeline.signals import Channel, Floats
from ...scenarios import InputError
from ...scenarios.files import choices
from .dbc import DbcSignal
from .settings import SentSignal

# For a channel's unit, how many of each other unit make one of it.
_CONVERSIONS: dict[str, dict[str, float]] = {
    "deg": {"degree": 1, "degrees": 1, "°": 1, "rad": math.pi / 180},
    "deg/s": {"deg/sec": 1, "degrees/s": 1, "°/s": 1, "°/sec": 1, "rad/s": math.pi / 180, "rad/sec": math.pi / 180},
    "m/s": {"km/h": 3.6, "kph": 3.6, "kmh": 3.6, "mph": 3600 / 1609.344},
    "m": {"cm": 100, "mm": 1000},
}
_SHARE_CONVERSIONS = {"-": 1.0, "%": 100.0, "percent": 100.0}


@dataclass(frozen=True)
class Measure:
    """A channel in a signal that holds it times `factor`."""

    slot: DbcSignal
    factor: float

    @property
    def span(self) -> tuple[float, float]:
        """The least and the most that it holds, in the channel's unit."""
        low, high = sorted(self._to_values(np.array(self.slot.limits, np.float64)).tolist())
        return low, high

    @property
    def step(self) -> float:
        """Between the values that it holds, in the channel's unit."""
        return 0 if self.slot.signal.is_float else abs(self.slot.signal.scale / self.factor)

    def columns(self, values: Floats) -> dict[str, Floats]:
        """The raw values, by the name of their signal."""
        signal = self.slot.signal
        raw = np.clip((values * self.factor - signal.offset) / signal.scale, *self.slot.limits)
        rounded = raw.astype(f"f{signal.length // 8}").astype(np.float64) if signal.is_float else np.rint(raw)
        return {signal.name: rounded}

    def quantise(self, values: Floats) -> Floats:
        return self._to_values(self.columns(values)[self.slot.signal.name])

    def _to_values(self, raw: Floats) -> Floats:
        return (raw * self.slot.signal.scale + self.slot.signal.offset) / self.factor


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
    if sent.left:
        left, right = slots
        if left.message is not right.message:
            raise InputError(f"{key}: got {left} and {right}; allowed: two signals of one message")
        return Codes({left: _lamp(left, 1, f"{key}.left"), right: _lamp(right, -1, f"{key}.right")})
    if channel.levels:
        codes = _named_codes if sent.values else _own_codes
        return Codes({slots[0]: codes(channel, sent, slots[0], key)})
    measure = Measure(slots[0], (sent.best or _unit_factor(channel, sent, slots[0], key)) * (-1 if sent.invert else 1))
    if channel.is_share and not sent.best and measure.step >= 1:
        raise InputError(
            f"{key}.best: is needed, as {slots[0]} holds only whole numbers; give its value for a clear lane, "
            'such as 3, or unit = "%"'
        )
    return measure


def _refuse_foreign_keys(channel: Channel, sent: SentSignal, key: str) -> None:
    if sent.left:
        allowed = ["left", "right"] if "left" in channel.levels else []
    elif channel.levels:
        allowed = ["values"] if sent.values or "left" not in channel.levels else ["invert"]
    elif channel.is_share:
        allowed = ["best"] if sent.best else ["unit"]
    else:
        allowed = ["unit", "invert"]
    if foreign := sorted(sent.model_fields_set - {"signal", "rate_hz", *allowed}):
        raise InputError(
            f"{key}.{foreign[0]}: does not apply here; allowed: {', '.join(allowed or ['signal'])}, rate_hz"
        )


def _unit_factor(channel: Channel, sent: SentSignal, slot: DbcSignal, key: str) -> float:
    own_unit = channel.unit.lower()
    units = {own_unit: 1.0} | (_SHARE_CONVERSIONS if channel.is_share else _CONVERSIONS.get(own_unit, {}))
    if (unit := (sent.unit or slot.signal.unit or "").strip().lower()) not in units:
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
