"""Device profiles: the TOML files that say what recorders send."""

from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ...pipeline.signals import CHANNELS, Floats
from ...scenarios.files import Section, check, choices, locate, read_toml
from .layout import Bytes, Layout, Slot


class Scale(Section):
    """A value is its field's count times `scale`, plus `offset`."""

    field: str
    scale: float = 1.0
    offset: float = 0.0
    counts: tuple[int, int] | None = Field(None, description="Where the converter saturates; else where the field does")
    lost: int | None = Field(None, description="The count that means no reading")

    @model_validator(mode="after")
    def _is_a_scale(self) -> Self:
        if self.scale == 0:
            raise ValueError("scale: got 0; allowed: any other number")
        if self.counts and self.counts[0] >= self.counts[1]:
            raise ValueError(f"counts: got {list(self.counts)}; the lower end comes first")
        if self.lost is not None and (not self.counts or self.counts[0] <= self.lost <= self.counts[1]):
            raise ValueError(f"lost: got {self.lost}; allowed: a count outside counts = [low, high]")
        return self

    def to_counts(self, values: Floats, slot: Slot) -> Floats:
        counts = np.clip((values - self.offset) / self.scale, *(self.counts or slot.limits))
        return counts.astype(np.float32).astype(np.float64) if slot.type == "f32" else np.rint(counts)

    def to_values(self, counts: Floats) -> Floats:
        values = counts * self.scale + self.offset
        return values if self.lost is None else np.where(counts == self.lost, np.nan, values)


class Recorder(Section):
    id: int | None = Field(None, description="What it puts in the field called id")
    rate_hz: float = Field(ge=1, le=2000, description="Of the samples")
    phase: float = Field(0.0, ge=0, lt=1, description="Of a frame's period: how long after its last sample it leaves")
    clock_ppm: float = Field(0.0, ge=-100_000, le=100_000)
    first_count: int = Field(0, ge=0)
    channels: dict[str, Scale] = Field(min_length=1)


class Counter(Section):
    """How the field called counter counts."""

    step: int = Field(1, ge=1)
    wrap: int | None = Field(None, ge=2, description="It stays under this; the whole field unless given")


class DeviceProfile(Section):
    format: Literal[1] = 1
    description: str = ""
    frame: Layout
    counter: Counter = Counter()
    recorder: tuple[Recorder, ...] = Field(min_length=1)
    start: Bytes = b""
    stop: Bytes = b""
    waits_for_start: bool = False

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.waits_for_start and not self.start:
            raise ValueError("start: is missing, and waits_for_start needs it")
        if self.stop and self.stop == self.start:
            raise ValueError("stop: is the same as start; they must differ")
        if "counter" in self.frame.names or "counter" in self.model_fields_set:
            slot = self.frame.slot("counter")
            slot.require_fit("counter.wrap", self.wrap - 1)
            if slot.type == "f32" or self.wrap % self.counter.step or self.wrap == self.counter.step:
                raise ValueError(f"counter: got step {self.counter.step} in {slot.type}; it must divide {self.wrap}")
        for index, recorder in enumerate(self.recorder):
            try:
                self._check(recorder)
            except ValueError as error:
                raise ValueError(f"recorder[{index}]: {error}") from None
        filled = {"id", "counter", *(scale.field for each in self.recorder for scale in each.channels.values())}
        for slot in self.frame.fields:
            if slot.value is None and slot.name not in filled:
                raise ValueError(f"frame.fields: nothing fills {slot.name!r}; give it a value, or a channel")
            if slot.name in ("id", "counter") and slot.repeat > 1:
                raise ValueError(f"frame.fields: got repeat = {slot.repeat} for {slot.name}; a frame has one")
        return self

    def _check(self, recorder: Recorder) -> None:
        if len(self.recorder) > 1 or recorder.id is not None or "id" in self.frame.names:
            if recorder.id is None or [each.id for each in self.recorder].count(recorder.id) > 1:
                raise ValueError(f"id: got {recorder.id}; each recorder needs its own")
            self.frame.slot("id").require_fit("id", recorder.id)
        taken = ["id", "counter", *(slot.name for slot in self.frame.fields if slot.value is not None)]
        for name, scale in recorder.channels.items():
            if name not in CHANNELS:
                raise ValueError(f"channels: got {name!r}; {choices(name, CHANNELS)}")
            if self.channels.count(name) > 1:
                raise ValueError(f"channels: another recorder has {name} too")
            if scale.field in taken:
                raise ValueError(f"channels.{name}.field: got {scale.field!r}, which holds something else")
            taken.append(scale.field)
            for count in (*(scale.counts or ()), scale.lost or 0):
                self.frame.slot(scale.field).require_fit(f"channels.{name}", count)
        repeats = {name: self.frame.slot(scale.field).repeat for name, scale in recorder.channels.items()}
        if len(set(repeats.values())) > 1:
            given = ", ".join(f"{repeat} of {name}" for name, repeat in repeats.items())
            raise ValueError(f"channels: a frame holds {given}; allowed: the same repeat for each")

    def samples_per_frame(self, recorder: Recorder) -> int:
        return self.frame.slot(next(iter(recorder.channels.values())).field).repeat

    @property
    def channels(self) -> list[str]:
        return [name for recorder in self.recorder for name in recorder.channels]

    @cached_property
    def wrap(self) -> int:
        return self.counter.wrap or int(self.frame.slot("counter").limits[1]) + 1


def shipped_profiles() -> dict[str, Path]:
    return {path.stem: path for path in sorted((Path(__file__).parent / "profiles").glob("*.toml"))}


def load_profile(target: str | Path, folder: Path = Path()) -> DeviceProfile:
    """A shipped profile by its name, or one from a TOML file."""
    path = locate(target, shipped_profiles(), "device profile", folder)
    return check(DeviceProfile, read_toml(path), path)
