"""Recorders behind one receiver, as a device profile describes them: the sending end, and the reading end."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...pipeline.signals import Floats
from .device import Integers, Stream
from .profile import DeviceProfile
from .tables import TableCodec


@dataclass(frozen=True, eq=False)
class Batch:
    """The frames of one stream that came together."""

    samples: dict[str, Floats]
    numbers: Integers | None = None  # of the samples, by the frames' counter, which starts again at `period`
    period: int = 0


class Recorders:
    """Only the recorders that have one of `channels` are switched on."""

    def __init__(self, profile: DeviceProfile, channels: Collection[str]) -> None:
        self._profile = profile
        self._layout = profile.frame
        self._codec = TableCodec(profile.frame)
        self._recorders = [each for each in profile.recorder if set(each.channels) & set(channels)]
        self._places = {slot.name: self._layout.places(slot.name) for slot in self._layout.fields}
        self._heard = b""
        self.streaming = not profile.waits_for_start
        self._blank = np.array([[slot.value or 0 for slot in self._layout.slots]], np.float64)
        self.frame_bytes = len(self._codec.encode(self._blank)[0])
        self.streams = tuple(
            Stream(
                channels=tuple(name for name in each.channels if name in channels),
                rate_hz=each.rate_hz / profile.samples_per_frame(each),
                phase=each.phase,
                clock_ppm=each.clock_ppm,
                counted="counter" in self._layout.names,
                marks_lost=all(scale.lost is not None for scale in each.channels.values()),
                samples_per_frame=profile.samples_per_frame(each),
                delimiter=self._layout.delimiter,
            )
            for each in self._recorders
        )

    def frames(self, stream: int, numbers: Integers, samples: Mapping[str, Floats]) -> list[bytes]:
        recorder, profile = self._recorders[stream], self._profile
        table = self._blank.repeat(len(numbers), axis=0)
        if recorder.id is not None:
            table[:, self._places["id"][0]] = recorder.id
        if "counter" in self._places:
            counts = (recorder.first_count + numbers * profile.counter.step) % profile.wrap
            table[:, self._places["counter"][0]] = counts
        for name, scale in recorder.channels.items():
            slot = self._layout.slot(scale.field)
            shape = len(numbers), slot.repeat
            readings = scale.to_counts(samples.get(name, np.full(shape, np.nan)).reshape(shape), slot)
            readings[np.isnan(readings)] = scale.lost or 0
            table[:, self._places[scale.field]] = readings
        return self._codec.encode(table)

    def hear(self, data: bytes) -> bytes:
        start, stop = self._profile.start, self._profile.stop
        heard, found = self._heard + data, []
        for command, streaming in ((start, True), (stop, False)):
            if command and (at := heard.rfind(command)) >= 0:
                found.append((at + len(command), len(command), streaming))
        if found:
            self.streaming = max(found)[2]
        self._heard = heard[-max(len(start), len(stop), 1) :]
        return b""

    def quantise(self, channel: str, values: Floats) -> Floats:
        scale = next(each.channels[channel] for each in self._recorders if channel in each.channels)
        return scale.to_values(scale.to_counts(values, self._layout.slot(scale.field)))

    @property
    def sample_streams(self) -> tuple[Stream, ...]:
        """The streams as `read` gives them: as if each sample were a frame, as late as the first of a real one."""
        sizes = [stream.samples_per_frame for stream in self.streams]
        return tuple(
            replace(each, rate_hz=each.rate_hz * size, phase=size - 1 + each.phase * size, samples_per_frame=1)
            for each, size in zip(self.streams, sizes, strict=True)
        )

    def read(self, data: bytes) -> dict[int, Batch]:
        """The good frames that these bytes complete, by stream."""
        rows = self._codec.feed(data)
        batches = {}
        step = self._profile.counter.step
        for stream, recorder in enumerate(self._recorders):
            own = rows if recorder.id is None else rows.compress(rows[:, self._places["id"][0]] == recorder.id, axis=0)
            if len(own):
                scales = {name: recorder.channels[name] for name in self.streams[stream].channels}
                samples = {
                    name: scale.to_values(own.take(self._places[scale.field], axis=1).ravel())
                    for name, scale in scales.items()
                }
                if "counter" in self._places:
                    numbers = own[:, self._places["counter"][0]].astype(np.int64) // step
                    if (size := self.streams[stream].samples_per_frame) > 1:
                        numbers = np.add.outer(numbers * size, np.arange(size)).ravel()
                    batches[stream] = Batch(samples, numbers, self._profile.wrap // step * size)
                else:
                    batches[stream] = Batch(samples)
        return batches
