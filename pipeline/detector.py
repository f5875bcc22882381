"""The contract between the bench and a detector."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Protocol

import numpy as np

from .signals import CHANNELS, Floats


class DetectorInputError(ValueError):
    """The detector cannot be found, or what it declares is not allowed."""


@dataclass(frozen=True)
class Decision:
    """Whether to warn now. A higher score means drowsier."""

    alarm: bool | np.bool_
    score: float | None = None


class Block(Mapping[str, Floats]):
    """The samples up to `time_s`, by channel, NaN where lost."""

    def __init__(self, time_s: float, samples: dict[str, Floats]) -> None:
        self.time_s = time_s
        self._samples = samples

    def __getitem__(self, channel: str) -> Floats:
        if channel not in self._samples:
            raise KeyError(f"{channel!r} is not among the detector's channels: {', '.join(self._samples)}")
        return self._samples[channel]

    def __iter__(self) -> Iterator[str]:
        return iter(self._samples)

    def __len__(self) -> int:
        return len(self._samples)


class Detector(Protocol):
    """Made anew for each drive. It may also set `step_s`, `window_s` and `optional_channels`: see `Needs`."""

    @property
    def channels(self) -> Sequence[str]: ...

    def update(self, block: Block) -> Decision | bool | np.bool_ | None: ...


@dataclass(frozen=True)
class Needs:
    """What a detector asks for: a block every `step_s` that holds the last `window_s` of its channels."""

    channels: tuple[str, ...]
    step_s: float = 1.0
    window_s: float = 1.0
    optional_channels: tuple[str, ...] = ()  # those it can do without; they come as NaN

    def __post_init__(self) -> None:
        for channel in self.channels:
            if not isinstance(channel, str) or channel not in CHANNELS:
                raise DetectorInputError(f"channels: got {channel!r}; allowed: {', '.join(CHANNELS)}")
            rate_hz = CHANNELS[channel].rate_hz
            for field, value in (("step_s", self.step_s), ("window_s", self.window_s)):
                count = float(value) * rate_hz if isinstance(value, Real) else math.nan
                if not 0.5 < count < math.inf or abs(count - round(count)) > 1e-6:
                    raise DetectorInputError(
                        f"{field}: got {value!r}; allowed: seconds that give whole samples of {channel} "
                        f"at {rate_hz} Hz, such as any multiple of 0.25"
                    )

    @classmethod
    def of(cls, detector: object) -> "Needs":
        try:
            channels = getattr(detector, "channels", None)
            if not isinstance(channels, tuple | list) or not channels:
                raise DetectorInputError(f'channels: got {channels!r}; allowed: a tuple such as ("steering",)')
            if not callable(getattr(detector, "update", None)):
                raise DetectorInputError("has no method update(self, block)")
            step_s = getattr(detector, "step_s", 1.0)
            window_s = getattr(detector, "window_s", None)
            optional = tuple(getattr(detector, "optional_channels", ()))
            return cls(tuple(channels), step_s, step_s if window_s is None else window_s, optional)
        except DetectorInputError as error:
            raise DetectorInputError(f"{type(detector).__name__}: {error}") from None


def as_decision(answer: object) -> Decision | None:
    """Check what `update` returned. A number is refused: 0.1 would count as an alarm."""
    if answer is None:
        return None
    decision = answer if isinstance(answer, Decision) else Decision(answer)  # type: ignore[arg-type]
    if not isinstance(decision.alarm, bool | np.bool_):
        raise TypeError(f"update returned {answer!r}; allowed: a bool, a Decision whose alarm is a bool, or None")
    if decision.score is not None and not isinstance(decision.score, float | Real):
        raise TypeError(f"update returned the score {decision.score!r}; allowed: a number or None")
    return decision
