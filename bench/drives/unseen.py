"""Keeps a model from being scored on what it has learnt from."""

from ...pipeline.models.model import Probes, Stretch, Training
from ...pipeline.signals import channel_groups
from ...scenarios import InputError
from ...synth import Drive, Origin
from .recordings import Recording
from .recordings.fingerprints import Fingerprint, first_probes, share_time, whole_stretch
from .targets import Source

GENERATED_PROBES = 10  # a model may learn from thousands of generated drives, so it keeps little of each


def origin_of(source: Source, drive: Drive) -> Origin | None:
    """What generated the drive, if that is known. The drive.json beside an exported file speaks for it."""
    if isinstance(source, Recording) and (export := source.export):
        return export.origin
    return drive.origin


def generated_probes(drive: Drive) -> Probes:
    """Enough to know each file of the drive's export: the first probes of one channel in each group."""
    probes = Fingerprint.of(drive).probes
    groups = ([name for name in names if name in probes] for names in channel_groups().values())
    return {names[0]: first_probes(probes[names[0]], GENERATED_PROBES) for names in groups if names}


def check_unseen(source: Source, drive: Drive, training: Training | None) -> list[str]:
    """Refuse a drive that the model has learnt from. Returns what else a reader should know about who drove."""
    origin = origin_of(source, drive)
    if training is None:
        if origin and origin.split == "train":
            return ["these are training drivers: they flatter any detector that has learnt from them"]
        return []
    same_driver = origin is not None and (origin.split, origin.seed, origin.driver) in training.people
    if origin and same_driver and not training.personal:
        raise InputError(
            f"{drive.name}: the model was trained on driver {origin.driver} of seed {origin.seed} "
            f"({origin.split} split); score it on other drivers"
        )
    if training.recordings or (training.generated and origin is None):
        for stretch in source.stretches(drive) if isinstance(source, Recording) else [whole_stretch(drive)]:
            same_driver |= _check_samples(stretch, training)
    if drive.person and any(drive.person.casefold() == (each.person or "").casefold() for each in training.recordings):
        same_driver = True
    if same_driver:
        return ["the model has learnt from this same driver, so the figures say nothing about others"]
    return ["the model is personal, and may have been made for another driver"] if training.personal else []


def _check_samples(stretch: Stretch, training: Training) -> bool:
    """Refuse samples that the model has learnt from. Returns whether it has learnt from another part of this drive."""
    ours = Fingerprint.stored_in(stretch)
    if any(ours.matches(Fingerprint(probes=probes)) for probes in training.generated):
        raise InputError(
            f"{stretch.name}: is an export of a generated drive that the model was trained on; "
            "score it on other drivers"
        )
    seen = [each for each in training.recordings if ours.matches(Fingerprint.stored_in(each))]
    for each in seen:
        if share_time(stretch, each):
            raise InputError(
                f"{stretch.name}: the model was trained on {each.start_s:g} s to {each.end_s:g} s of this recording, "
                f"as {each.name}; score it on another, or on the rest with --span {each.end_s:g}:"
            )
    return bool(seen)
