"""Keeps a model from being scored on what it has learnt from."""

from ...pipeline.models.model import Training
from ...scenarios import InputError
from ...synth import Drive
from .recordings import Recording
from .targets import Source


def check_unseen(source: Source, drive: Drive, training: Training | None) -> list[str]:
    """Refuse a drive that the model has learnt from. Returns what else a reader should know about who drove."""
    origin = drive.origin
    if training is None:
        learnt = origin and origin.split == "train"
        return ["these are training drivers: they flatter any detector that has learnt from them"] if learnt else []
    known = origin is not None and (origin.split, origin.seed, origin.driver) in training.people
    if origin and known and not training.personal:
        raise InputError(
            f"{drive.name}: the model was trained on driver {origin.driver} of seed {origin.seed} "
            f"({origin.split} split); score it on other drivers"
        )
    if training.recordings and isinstance(source, Recording):
        hashes, start_s, end_s = source.fingerprint()
        for seen in (each for each in training.recordings if set(each.hashes) & set(hashes)):
            known = True
            if start_s < seen.end_s - 0.1 and seen.start_s < end_s - 0.1:
                raise InputError(
                    f"{drive.name}: the model was trained on {seen.start_s:g} s to {seen.end_s:g} s of this recording; "
                    f"score it on another, or on the rest with --span {seen.end_s:g}:"
                )
    if known:
        return ["the model has learnt from this same driver, so the figures say nothing about others"]
    return ["the model is personal, and may have been made for another driver"] if training.personal else []
