"""The model file: all that a trained detector needs, and what it was trained on."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field, ValidationError, model_validator

from ..beats import BEATS
from ..detector import DetectorInputError
from ..features import FeatureSetName, feature_stream
from ..features.heart import HEIGHT_FEATURES
from ..problems import main_problem
from ..signals import Floats
from .classifiers import Classifier, Layer, Stored

MAX_MODEL_BYTES = 100_000_000


class Member(Stored):
    """The classifier for one combination of channels."""

    channels: tuple[str, ...] = Field(min_length=1)
    features: tuple[str, ...] = Field(min_length=1)
    projection: Layer
    classifier: Classifier
    threshold: float = 0.5  # the mean vote at which the alarm comes on

    def vote(self, rows: Floats) -> Floats:
        return self.classifier.vote(self.projection(rows))


class AlarmRule(Stored):
    """How the votes on single windows become an alarm."""

    smoothing_s: float = Field(120.0, ge=6)
    hysteresis: float = Field(0.05, ge=0)  # how far the mean vote falls below the threshold before the alarm ends
    give_up_s: float = Field(30.0, gt=0)  # with nothing usable for this long, the alarm ends


Probes = dict[str, tuple[float | None, ...]]  # by channel, its samples at some fixed times; None where one is lost


class Stretch(Stored):
    """A part of a recording, such as a model has seen. The recording is known by hashes and probes of its channels."""

    name: str
    hashes: tuple[str, ...]
    probes: Probes = Field(default_factory=dict)
    start_s: float
    end_s: float
    person: str | None = None  # who drove, if that is known


class Training(Stored):
    """What a model has learnt from, so that a run can refuse to score it on the same."""

    scenarios: dict[str, str]  # hashes, by name
    people: tuple[tuple[str, int, int], ...]  # synthetic ones, by split, seed and number
    recordings: tuple[Stretch, ...]
    worlds: tuple[str, ...] = ()  # that the generated drives were spread over
    generated: tuple[Probes, ...] = ()  # of each generated drive, to know the files of its export by
    personal: bool
    seed: int
    generator: int
    drowsy_kss: int
    alert_kss: int
    hours: float
    false_alarms_per_hour: float  # what the thresholds were set for


class Model(Stored):
    format: Literal[1] = 1
    made_by: str
    method: str
    trained_on: Training
    feature_set: FeatureSetName
    baseline_s: float | None = Field(gt=0)  # None if it is personal, or its features have their own baseline
    alarm: AlarmRule
    members: tuple[Member, ...] = Field(min_length=1)  # the first whose channels are all usable votes

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        known = features_by_channel(self.feature_set)
        for member in self.members:
            allowed = {name for channel in member.channels for name in known.get(channel, ())}
            unknown = (set(member.features) - allowed) or (set(member.channels) - set(known))
            if unknown:
                raise ValueError(f"{min(unknown)!r} is not of the {self.feature_set} set, for {member.channels}")
            member.vote(np.zeros((1, len(member.features))))  # raises if the sizes of its parts do not match
        return self

    def reads(self, channel: str) -> bool:
        return any(channel in member.channels for member in self.members)

    def members_for(self, has_only_beats: bool) -> tuple[Member, ...]:
        """Those that vote. They take the heart from the PPG, unless the drive or the model has only beats."""
        takes_beats = self.reads(BEATS) and (has_only_beats or not self.reads("ppg"))
        return tuple(member for member in self.members if ("ppg" if takes_beats else BEATS) not in member.channels)


def features_by_channel(feature_set: str) -> dict[str, tuple[str, ...]]:
    """The features that a member may read of each channel. Beats give those of the PPG, but for the pulse's height."""
    names = dict(feature_stream(feature_set).names_by_channel)
    if "ppg" in names:
        names[BEATS] = tuple(name for name in names["ppg"] if not name.startswith(HEIGHT_FEATURES))
    return names


def shipped_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted((Path(__file__).parent / "shipped").glob("*.json"))}


def load_model(path: Path) -> Model:
    try:
        if path.stat().st_size > MAX_MODEL_BYTES:
            raise DetectorInputError(f"{path}: larger than the limit of {MAX_MODEL_BYTES // 10**6} MB")
        return Model.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError as error:
        raise DetectorInputError(f"{path}: {error.strerror}") from None
    except ValidationError as error:
        raise DetectorInputError(f"{path}: not a model that this version reads: {main_problem(error)}") from None
