"""The lane camera. It switches lane a little after a crossing, and holds its last value while it has lost the lane."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..pipeline.signals import VEHICLE_HZ, Flags, Floats, kernel
from ..scenarios.world.instruments import InstrumentConstants
from .grid import GRID_HZ, VEHICLE_SAMPLES_PER_TICK
from .noise import upsample
from .readout import Readout


@dataclass(frozen=True, kw_only=True, eq=False)
class LaneCamera:
    """One sensor with two channels. Its losses depend on the markings, on crossings and on chance alone."""

    true_offset_m: Callable[[], Floats]  # at 60 Hz; it jumps by a lane's width where the vehicle crosses a line
    lane_width_m: Floats  # on the slow grid, as is the next
    markings: Floats
    constants: InstrumentConstants
    offset_readout: Readout
    quality_readout: Readout

    def offset_m(self) -> Floats:
        return _hold_while(self._tracked[0], self._lost)

    def quality(self) -> Floats:
        camera, readout = self.constants.camera, self.quality_readout
        worst, best = camera.seen_quality
        true = upsample(worst + (best - worst) * self.markings, VEHICLE_SAMPLES_PER_TICK)
        true[self._lost] = camera.lost_quality
        quality = readout.read(
            true,
            rate_hz=self.offset_readout.setting("rate_hz", self.constants.lane_offset.rate_hz),
            noise_sd=readout.setting("noise", camera.quality_noise),
            resolution=readout.setting("resolution", camera.quality_resolution),
            overwrite=True,
        )
        most_when_lost, least_when_seen = camera.quality_gap
        when_lost = quality[self._lost].clip(0, most_when_lost)
        quality.clip(least_when_seen, 1, out=quality)
        quality[self._lost] = when_lost
        return quality

    @cached_property
    def _tracked(self) -> tuple[Floats, Flags]:
        """The offset as it is measured, before any loss, and the ticks at which the camera has switched lane."""
        hysteresis_m = self.offset_readout.setting("hysteresis_m", self.constants.camera.hysteresis_m)
        tracked_m, switched = _track(self.true_offset_m(), self.lane_width_m, float(hysteresis_m))
        return self.offset_readout.measure(tracked_m, self.constants.lane_offset), switched

    @cached_property
    def _lost(self) -> Flags:
        """At each sample, whether the camera's latest frame failed to find the lane."""
        camera, ticks = self.constants.camera, len(self.markings)
        if not (scale := self.offset_readout.setting("losses", 1)):
            return np.zeros(ticks * VEHICLE_SAMPLES_PER_TICK, dtype=np.bool_)
        # Every tick has its luck and its length, so that more losses add to those that there were.
        streams = self.offset_readout.streams
        luck = streams.stream("lane losses").random(ticks)
        lengths_s = camera.loss_s * streams.stream("lane loss lengths").lognormal(0, camera.loss_sigma, ticks)
        per_min = camera.losses_per_min + camera.worn_losses_per_min * (1 - self.markings) ** 2
        chance = per_min / (60 * GRID_HZ) + camera.lost_at_switch * self._tracked[1]
        starts = np.flatnonzero(luck < scale * chance)
        lengths = np.ceil(np.minimum(lengths_s[starts], camera.longest_loss_s) * VEHICLE_HZ).astype(np.int64)

        lost = np.repeat((self.markings < camera.least_markings).astype(np.float64), VEHICLE_SAMPLES_PER_TICK)
        for start, length in zip((starts * VEHICLE_SAMPLES_PER_TICK).tolist(), lengths.tolist(), strict=True):
            lost[start : start + length] = 1
        return self.offset_readout.hold(lost, self.constants.lane_offset.rate_hz, overwrite=True) > 0


@kernel
def _track(true_m: Floats, lane_width_m: Floats, hysteresis_m: float) -> tuple[Floats, Flags]:
    """The offset from the lane that the camera follows; and for each tick, whether it switched lane in the last."""
    per_tick = len(true_m) // len(lane_width_m)
    tracked_m, switched = true_m.copy(), np.zeros(len(lane_width_m) + 1, dtype=np.bool_)
    lanes_behind = 0  # 1 while the vehicle is in the lane to the left of the one that the camera follows
    for tick in range(len(lane_width_m)):
        width_m = lane_width_m[tick]
        for n in range(max(tick * per_tick, 1), (tick + 1) * per_tick):
            jump_m = true_m[n] - true_m[n - 1]
            if abs(jump_m) > width_m / 2:
                lanes_behind += 1 if jump_m < 0 else -1
            if lanes_behind:
                from_old_lane_m = true_m[n] + lanes_behind * width_m
                if hysteresis_m > 0 and abs(from_old_lane_m) < width_m / 2 + hysteresis_m:
                    tracked_m[n] = from_old_lane_m
                else:
                    lanes_behind, switched[tick + 1] = 0, True
    return tracked_m, switched[:-1]


@kernel
def _hold_while(values: Floats, lost: Flags) -> Floats:
    """In place: each lost sample repeats the one before."""
    for n in range(1, len(values)):
        if lost[n]:
            values[n] = values[n - 1]
    return values
