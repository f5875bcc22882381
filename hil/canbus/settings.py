"""How a unit file names CAN signals."""

from typing import Annotated, Any, Self

from pydantic import Field, StrictInt, StrictStr, model_validator

from ...scenarios.files import Section

Choice = Annotated[StrictInt | StrictStr, Field(description="A raw value, or its name in the DBC's value table")]


class SignalName(Section):
    signal: str = Field(description='"Signal", or "Message.Signal"; it may stand in place of the table')

    @model_validator(mode="before")
    @classmethod
    def _may_be_a_name(cls, data: Any) -> Any:
        return {"signal": data} if isinstance(data, str) else data


class SentSignal(SignalName):
    signal: str = Field("", description='"Signal", or "Message.Signal"; it may stand in place of the table')
    left: str = Field("", description="With right, in place of signal: the indicator as a flag for each side")
    right: str = ""
    values: dict[str, Choice] = Field({}, description="For a state: the code of each of its levels")
    best: float | None = Field(None, gt=0, description="For lane_quality in grades: the signal's value for 1")
    unit: str | None = Field(None, description="The DBC's, unless given")
    invert: bool = Field(False, description="For a signal that is positive to the right")
    rate_hz: float | None = Field(None, ge=0.1, le=1000, description="By the message's cycle time, unless given")

    @model_validator(mode="after")
    def _names_its_signals(self) -> Self:
        if not (bool(self.signal) != bool(self.left) == bool(self.right)):
            raise ValueError("signal: give it, or for the indicator both left and right in its place")
        return self

    @property
    def signals(self) -> list[str]:
        return [self.signal] if self.signal else [self.left, self.right]


class FlagSignal(SignalName):
    values: tuple[Choice, ...] | None = Field(None, min_length=1, description="Which mean yes; 1 for a single bit")


class AlarmSignal(FlagSignal):
    lost: tuple[Choice, ...] | None = Field(
        None, description="Which mean that the unit cannot tell; the one with all bits set, unless given"
    )


class ScoreSignal(SignalName):
    invert: bool = Field(False, description="For a signal that is higher when the driver is more alert")
    lost: tuple[Choice, ...] | None = Field(None, description="Which mean that there is no score")


class AnswerSignals(Section):
    """The signals in which a unit answers."""

    alarm: AlarmSignal
    ready: FlagSignal | None = Field(None, description="The first frame with the alarm's signal says so, unless given")
    score: ScoreSignal | None = None
