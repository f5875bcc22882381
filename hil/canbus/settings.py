"""What a unit file says of a CAN bus, its messages and their signals."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    StrictInt,
    StrictStr,
    WrapSerializer,
    model_validator,
)

from ...scenarios.files import Section
from ..answer import NamedState

Choice = Annotated[StrictInt | StrictStr, Field(description="A raw value, or its name in the DBC's value table")]
Byte = Annotated[StrictInt, Field(ge=0, le=255)]
RateHz = Annotated[float | None, Field(ge=0.1, le=1000, description="By the message's cycle time, unless given")]


def _one_or_several(given: object) -> object:
    return given if isinstance(given, list | tuple) else [given]


OneOrSeveral = BeforeValidator(_one_or_several)


def require_distinct(codes: Mapping[NamedState, Collection[object]], key: str) -> None:
    """Refuse a word or a code that stands for two states."""
    given = [code for each in codes.values() for code in set(each)]
    if twice := [code for code in given if given.count(code) > 1]:
        raise ValueError(f"{key}: got {twice[0]!r} for two states; each needs its own")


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
    best: float | None = Field(None, gt=0, description="For a quality or the eyelid: the signal's value for 1")
    unit: str | None = Field(None, description="The DBC's, unless given")
    invert: bool = Field(False, description="For a signal that is positive to the right")
    sign: str = Field("", description="The signal that is 1 for a negative value; `signal` then holds the magnitude")
    fine: str = Field("", description="The signal that holds what the steps of `signal` leave over")
    magnitude: bool = Field(False, description="It holds the value without its sign")
    derivative: bool = Field(False, description="It holds the channel's change in a second")
    rate_hz: RateHz = None

    @model_validator(mode="after")
    def _names_its_signals(self) -> Self:
        if not (bool(self.signal) != bool(self.left) == bool(self.right)):
            raise ValueError("signal: give it, or for the indicator both left and right in its place")
        if self.magnitude and self.sign:
            raise ValueError("got magnitude and sign; allowed: one of them")
        return self

    @property
    def signals(self) -> list[str]:
        return [name for name in (self.signal, self.fine, self.sign, self.left, self.right) if name]


def _as_given(signals: tuple[SentSignal, ...], dump: SerializerFunctionWrapHandler) -> Any:
    return dump(signals)[0] if len(signals) == 1 else dump(signals)


SentSignals = Annotated[tuple[SentSignal, ...], Field(min_length=1), OneOrSeveral, WrapSerializer(_as_given)]


class ChecksumSettings(Section):
    kind: Literal[
        "sum", "xor", "crc", "j1939", "j1939-tsc1",
        "e2e-p01", "e2e-p02", "e2e-p04", "e2e-p05", "e2e-p06", "e2e-p07", "e2e-p11",
    ]  # fmt: skip
    signal: str = Field("", description="Where it goes. An E2E profile has its own place")
    span: tuple[Byte, Byte] | None = Field(None, description="The first and the last byte that it covers")
    before: tuple[Byte | Literal["id", "length"], ...] = Field((), description="Bytes that count before the data")
    after: tuple[Byte | Literal["id", "length"], ...] = Field((), description="Bytes that count after the data")
    nibbles: bool = Field(False, description="A sum or XOR of half bytes")
    negate: bool = Field(False, description="The two's complement of a sum")
    polynomial: int = Field(0, gt=0)
    reflected: bool = False
    initial: int = Field(0, ge=0)
    final_xor: int = Field(0, ge=0)
    data_id: Annotated[tuple[Annotated[int, Field(ge=0)], ...], OneOrSeveral] = ()
    data_id_mode: Literal["both", "alt", "low", "nibble"] = "both"
    offset: Byte = Field(0, description="Bytes from the start of the span to an E2E header")

    @model_validator(mode="after")
    def _has_the_keys_of_its_kind(self) -> Self:
        plain = ["span", "before", "after", "initial", "final_xor"]
        needed, optional = {
            "sum": (["signal"], [*plain, "nibbles", "negate"]),
            "xor": (["signal"], [*plain, "nibbles"]),
            "crc": (["signal", "polynomial"], [*plain, "reflected"]),
            "j1939": (["signal"], []),
            "j1939-tsc1": (["signal"], []),
            "e2e-p01": (["data_id"], ["span", "offset", "data_id_mode"]),
            "e2e-p02": (["data_id"], ["span"]),
            "e2e-p11": (["data_id"], ["span", "offset", "data_id_mode"]),
        }.get(self.kind, (["data_id"], ["span", "offset"]))
        if foreign := sorted(self.model_fields_set - {"kind", *needed, *optional}):
            raise ValueError(f"{foreign[0]}: does not apply to {self.kind}; allowed: {', '.join(needed + optional)}")
        if missing := [name for name in needed if not getattr(self, name)]:
            raise ValueError(f"{missing[0]}: is needed for {self.kind}")
        return self


class MessageSettings(Section):
    rate_hz: RateHz = None
    constants: dict[str, float | str] = Field({}, description="As physical values, or names from the value table")
    counter: Annotated[tuple[str, ...], OneOrSeveral] = ()
    checksum: Annotated[tuple[ChecksumSettings, ...], OneOrSeveral] = ()
    hook: str | None = Field(None, pattern=r"^.+:\w+$", description="file.py:function, which finishes each frame")
    pages: tuple[int, ...] = Field((), description="The values that its multiplexer takes in turn; all, unless given")
    fd: bool | None = Field(None, description="As the DBC says or its length needs, unless given")
    bitrate_switch: bool | None = Field(None, description="With data_bitrate, unless given or the DBC says no")
    source_address: Byte | None = None
    destination_address: Byte | None = None


class BusSettings(Section):
    interface: str | None = Field(None, description="One of python-can's; the port is then its channel")
    bitrate: int = Field(500_000, ge=10_000, le=1_000_000)
    data_bitrate: int | None = Field(None, ge=10_000, le=20_000_000, description="Of CAN FD, after the switch")
    options: dict[str, bool | int | float | str] = Field({}, description="Further arguments of python-can's Bus")
    dbc: str = Field(description='A file, or "opendbc:NAME"')
    j1939: bool | None = Field(None, description="Whether its extended frames are J1939; as the DBC says, unless given")
    ranges: dict[str, tuple[float, float]] = Field({}, description="By signal, in place of those in the DBC")
    send: dict[str, SentSignals] = Field({}, description="By channel")
    messages: dict[str, MessageSettings] = Field({}, description="Each is sent, whether or not it carries a channel")
    constants: dict[str, float | str] = Field({}, description="For other signals of the messages that are sent")
    counters: tuple[str, ...] = Field((), description="Signals that count the frames of their message")

    @property
    def hooks(self) -> tuple[str, ...]:
        """The user's code that it names."""
        return tuple(dict.fromkeys(message.hook for message in self.messages.values() if message.hook))


class FlagSignal(SignalName):
    values: tuple[Choice, ...] | None = Field(None, min_length=1, description="Which mean yes; 1 for a single bit")


class AlarmSignal(FlagSignal):
    lost: tuple[Choice, ...] | None = Field(
        None, description="Which mean that the unit cannot tell; the one with all bits set, unless given"
    )


class ScoreSignal(SignalName):
    invert: bool = Field(False, description="For a signal that is higher when the driver is more alert")
    lost: tuple[Choice, ...] | None = Field(None, description="Which mean that there is no score")


class StateSignal(SignalName):
    values: dict[NamedState, Annotated[tuple[Choice, ...], OneOrSeveral]] = Field(
        {}, description="Which mean each state; those that the value table calls so, unless given"
    )


class AnswerSignals(Section):
    """The signals in which a unit answers."""

    alarm: AlarmSignal
    ready: FlagSignal | None = Field(None, description="The first frame with the alarm's signal says so, unless given")
    score: ScoreSignal | None = None
    state: StateSignal | None = None
    source_address: Byte | None = Field(None, description="The unit's own on J1939, in place of that in the DBC")
