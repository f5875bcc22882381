"""The contract between the bench and a detector."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from numbers import Real
from typing import Literal, Protocol, get_args

import numpy as np

from .signals import CHANNELS, Floats

SHORTEST_STEP_S = 0.001

State = Literal["microsleep", "sleep", "unresponsive"]
STATES: tuple[State, ...] = get_args(State)  # from the lightest to the deepest


def depth_of(state: State | None) -> int:
    """0 for no state, then 1 to 3 in the order of `STATES`."""
    return 0 if state is None else STATES.index(state) + 1


class DetectorInputError(ValueError):
    """The detector cannot be found, or what it declares is not allowed."""


@dataclass(frozen=True)
class Decision:
    """Whether to warn now. A higher score means drowsier, and `state` names an eye closure that is going on."""

    alarm: bool | np.bool_
    score: float | None = None
    state: State | None = None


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
    """The protocol that a detector follows.

    It is made anew for each drive. It may also set `step_s`, `window_s` and `optional_channels`, and have `close()`.
    """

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
        if not isinstance(self.step_s, Real) or not SHORTEST_STEP_S <= self.step_s < math.inf:
            raise DetectorInputError(f"step_s: got {self.step_s!r}; allowed: seconds, from {SHORTEST_STEP_S}")
        if self.window_s != self.step_s:
            self.require_whole_samples("window_s")

    def require_whole_samples(self, field: str) -> None:
        value = getattr(self, field)
        for channel in self.channels:
            rate_hz = CHANNELS[channel].rate_hz
            count = float(value) * rate_hz if isinstance(value, Real) else math.nan
            if not 0.5 < count < math.inf or abs(count - round(count)) > 1e-6:
                raise DetectorInputError(
                    f"{field}: got {value!r}; allowed: seconds that give whole samples of {channel} "
                    f"at {rate_hz} Hz, such as any multiple of 0.25"
                )

    @cached_property
    def _step(self) -> tuple[int, int]:
        """As a fraction, so that many short steps add up exactly."""
        return Fraction(float(self.step_s)).limit_denominator(10**6).as_integer_ratio()

    @property
    def first_step(self) -> int:
        """The number of the step that fills the window. The steps count from 1."""
        return math.ceil(self.window_s / self.step_s - 1e-6)

    def end_s(self, step: int) -> float:
        return step * self._step[0] / self._step[1]

    def samples_by(self, step: int, channel: str) -> int:
        """How many samples are taken before this step ends."""
        return -(-step * self._step[0] * CHANNELS[channel].rate_hz // self._step[1])

    def span(self, step: int, channel: str) -> tuple[int, int]:
        """The numbers of the first sample in this step's block, and of the one after its last."""
        stop = self.samples_by(step, channel)
        if self.window_s == self.step_s:
            return self.samples_by(step - 1, channel), stop
        return stop - round(self.window_s * CHANNELS[channel].rate_hz), stop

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


@contextmanager
def closed_after(detector: Detector) -> Iterator[Detector]:
    """Calls the detector's `close()` at the end, if it has one. An error in that does not hide an earlier one."""
    close = getattr(detector, "close", None)
    if not callable(close):
        yield detector
        return
    try:
        yield detector
    except BaseException as error:
        try:
            close()
        except Exception as later:
            if isinstance(error, SystemExit) and not error.code:  # which is an ordinary end
                raise
            error.add_note(f"close() then failed too: {later!r}")
        raise
    close()


def as_decision(answer: object) -> Decision | None:
    """Check what `update` returned. A number is refused: 0.1 would count as an alarm."""
    if answer is None:
        return None
    decision = answer if isinstance(answer, Decision) else Decision(answer)  # type: ignore[arg-type]
    if not isinstance(decision.alarm, bool | np.bool_):
        raise TypeError(f"update returned {answer!r}; allowed: a bool, a Decision whose alarm is a bool, or None")
    if decision.score is not None and not isinstance(decision.score, float | Real):
        raise TypeError(f"update returned the score {decision.score!r}; allowed: a number or None")
    if decision.state is not None and not (isinstance(decision.state, str) and decision.state in STATES):
        raise TypeError(f"update returned the state {decision.state!r}; allowed: {', '.join(STATES)} or None")
    return decision
