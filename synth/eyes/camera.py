"""The driver camera. It misreads a lowered gaze and reflections in glasses, and now and then loses the face."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...pipeline.signals import CAMERA_HZ, Flags, Floats
from ...scenarios import World
from ..events import event_level
from ..grid import samples_between
from ..readout import Readout
from .lids import Eyes
from .spells import chance_spells


@dataclass(frozen=True, kw_only=True, eq=False)
class DriverCamera:
    """One sensor with two channels, which come from the same frames. Its flaws do not depend on sleepiness."""

    eyes: Eyes
    world: World
    eyelid_readout: Readout
    quality_readout: Readout

    def eyelid(self) -> Floats:
        camera, usual, readout = self.world.eyes.camera, self.world.instruments.eyelid, self.eyelid_readout
        too_small = camera.foreshortening * readout.setting("foreshortening", 1) * self.eyes.looking_down
        seen = self.eyes.opening() * np.maximum(1 - too_small, 0)
        in_glare, false_opening = self._glare
        seen[in_glare] += camera.glare_pull * (false_opening[in_glare] - seen[in_glare])
        noise = usual.noise * self._flaws * (1 + camera.glasses_noise * self._glasses)
        eyelid = readout.measure(seen, usual.model_copy(update={"noise": noise}))
        eyelid[self._lost] = camera.lost_reading
        return np.maximum(eyelid, 0, out=eyelid)

    def quality(self) -> Floats:
        camera, readout = self.world.eyes.camera, self.quality_readout
        true = camera.seen_quality - camera.glasses_quality * self._glasses - camera.glare_quality * self._glare[0]
        true -= camera.glance_quality * self.eyes.looking_down
        true[self._lost] = 0
        quality = readout.read(
            true,
            rate_hz=self.eyelid_readout.setting("rate_hz", self.world.instruments.eyelid.rate_hz),
            noise_sd=readout.setting("noise", camera.quality_noise),
            resolution=readout.setting("resolution", camera.quality_resolution),
        )
        most_when_lost, least_when_seen = camera.quality_gap
        return np.where(self._lost, quality.clip(0, most_when_lost), quality.clip(least_when_seen, 1))

    @property
    def _glasses(self) -> float:
        return self.eyes.state.traits["glasses"]

    @property
    def _flaws(self) -> float:
        """Where the worn sensors shake more than usual, so does the camera."""
        return 1 + self.world.eyes.camera.by_movement * (self.world.sensors.movement.scale - 1)

    @cached_property
    def _glare(self) -> tuple[Flags, Floats]:
        """At each sample, whether a reflection lies over the eye, and the opening that it passes for."""
        camera, readout, duration_s = self.world.eyes.camera, self.eyelid_readout, self.eyes.state.duration_s
        per_min = camera.glares_per_min * self._flaws * self._glasses * readout.setting("glare", 1)
        false_opening = np.full(duration_s * CAMERA_HZ, np.nan)
        for glare in chance_spells("glare", per_min, camera.glare, duration_s, readout.streams):
            opening = readout.streams.uniform(f"glare at {glare.start_s:.2f}")
            false_opening[samples_between(glare.start_s, glare.end_s, CAMERA_HZ)] = opening
        return ~np.isnan(false_opening), false_opening

    @cached_property
    def _lost(self) -> Flags:
        """At each sample, whether the camera's latest frame failed to find the face."""
        camera, readout, duration_s = self.world.eyes.camera, self.eyelid_readout, self.eyes.state.duration_s
        per_min = camera.losses_per_min * self._flaws * readout.setting("losses", 1)
        losses = [*self.eyes.events, *chance_spells("face-lost", per_min, camera.loss, duration_s, readout.streams)]
        lost = event_level(losses, "face-lost", duration_s * CAMERA_HZ, CAMERA_HZ)
        return readout.hold(lost, self.world.instruments.eyelid.rate_hz) > 0
