"""Checksums in CAN frames: sums, XORs and CRCs, those of J1939, and AUTOSAR's E2E profiles."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

import anycrc  # type: ignore[import-untyped]

from ...scenarios import InputError
from .dbc import DbcSignal
from .dbc_message import needing_the_extra
from .settings import ChecksumSettings

if TYPE_CHECKING:
    from cantools.database.can import Message


class SignalChecksum:
    """One in a signal of the DBC. A byte that it fills is left out, and in one that it shares its bits count as 0."""

    def __init__(self, settings: ChecksumSettings, slot: DbcSignal, identifier: int, key: str) -> None:
        self.kind = settings.kind
        self.mask = slot.mask
        self._slot = slot
        size, bits = slot.message.length, slot.signal.length
        is_j1939 = settings.kind.startswith("j1939")
        if is_j1939 and (size, self.mask) != (8, 0xF0):
            raise InputError(f"{key}.signal: got {slot}; allowed for {self.kind}: the upper four bits of byte 8 of 8")
        for name in ("polynomial", "initial", "final_xor"):
            if (value := getattr(settings, name)) >> bits:
                raise InputError(f"{key}.{name}: got {value:#x}; allowed: up to {bits} bits, as {slot} has")
        own_bits = self.mask.to_bytes(size)
        self._places = [place for place in range(size)[_span(settings, size, key)] if own_bits[place] != 0xFF]
        words = {
            "id": identifier.to_bytes(4 if slot.message.is_extended_frame else 2, "little"),
            "length": bytes([size]),
        }
        self._before, self._after = (
            b"".join(words[each] if isinstance(each, str) else bytes([each]) for each in extras)
            for extras in (settings.before, ("id",) if is_j1939 else settings.after)
        )
        self._compute = _formula(settings, bits)

    def protect(self, data: bytes, number: int) -> bytes:
        rest = int.from_bytes(data) & ~self.mask
        cleared = rest.to_bytes(len(data))
        value = self._compute(self._before + bytes(cleared[place] for place in self._places) + self._after)
        return (rest | self._slot.placed(value)).to_bytes(len(data))

    def protect_anew(self, data: bytes) -> bytes:
        """A logged frame that was changed."""
        return self.protect(data, 0) if self._slot.is_in(data) else data


def _formula(settings: ChecksumSettings, bits: int) -> Callable[[bytes], int]:
    if settings.kind == "crc":
        crc = anycrc.CRC(
            width=bits,
            poly=settings.polynomial,
            init=settings.initial,
            refin=settings.reflected,
            refout=settings.reflected,
            xorout=settings.final_xor,
        )
        return lambda data: int(crc.calc(data))
    if settings.kind == "j1939":
        return lambda data: (sum(data) >> 4) + sum(data)
    if settings.kind == "j1939-tsc1":
        return lambda data: ((sum(data) >> 6 & 3) + (sum(data) >> 3) + sum(data)) & 7
    return partial(_sum_or_xor, settings)


def _sum_or_xor(settings: ChecksumSettings, data: bytes) -> int:
    terms = [half for byte in data for half in divmod(byte, 16)] if settings.nibbles else list(data)
    total: int = reduce(operator.add if settings.kind == "sum" else operator.xor, terms, settings.initial)
    return (-total if settings.negate else total) ^ settings.final_xor


class _E2eHeader(NamedTuple):
    """The layout of an E2E profile's header."""

    size_bits: int
    counter_end: int  # the bytes up to the counter's last, whose lowest bit is the counter's
    counter_bits: int
    counts: int  # after which the counter starts again
    data_id_bits: Literal[8, 16, 32]


_HEADERS = {
    "p01": _E2eHeader(size_bits=12, counter_end=2, counter_bits=4, counts=15, data_id_bits=16),
    "p02": _E2eHeader(size_bits=12, counter_end=2, counter_bits=4, counts=16, data_id_bits=8),
    "p04": _E2eHeader(size_bits=96, counter_end=4, counter_bits=16, counts=2**16, data_id_bits=32),
    "p05": _E2eHeader(size_bits=24, counter_end=3, counter_bits=8, counts=2**8, data_id_bits=16),
    "p06": _E2eHeader(size_bits=40, counter_end=5, counter_bits=8, counts=2**8, data_id_bits=16),
    "p07": _E2eHeader(size_bits=160, counter_end=16, counter_bits=32, counts=2**32, data_id_bits=32),
    "p11": _E2eHeader(size_bits=12, counter_end=2, counter_bits=4, counts=15, data_id_bits=16),
}


class E2eChecksum:
    """The header of an E2E profile. The counter is the frame's number, so that a lost frame leaves a gap."""

    def __init__(self, settings: ChecksumSettings, message: "Message", key: str) -> None:
        self.kind = settings.kind
        profile = settings.kind.removeprefix("e2e-")
        self._header = header = _HEADERS[profile]
        self._span = span = _span(settings, message.length, key)
        header_bits = 16 if settings.data_id_mode == "nibble" else header.size_bits
        start = span.start + settings.offset
        if 8 * (span.stop - start) < header_bits:
            raise InputError(
                f"{key}: the {header_bits} bits of its header, from byte {start}, do not fit {message.name}"
            )
        self.mask = int.from_bytes(((2**header_bits - 1) << 8 * start).to_bytes(message.length, "little"))
        self._counter_shift = 8 * (message.length - start - header.counter_end)
        self._protect = _library_call(profile, settings, key)

    def protect(self, data: bytes, number: int) -> bytes:
        header, shift = self._header, self._counter_shift
        rest = int.from_bytes(data) & ~((2**header.counter_bits - 1) << shift)
        frame = bytearray((rest | number % header.counts << shift).to_bytes(len(data)))
        covered = frame[self._span]
        self._protect(covered)
        frame[self._span] = covered
        return bytes(frame)

    def protect_anew(self, data: bytes) -> bytes:
        """A logged frame that was changed. It keeps its count."""
        count = int.from_bytes(data) >> self._counter_shift & (2**self._header.counter_bits - 1)
        return self.protect(data, count)


def _library_call(profile: str, settings: ChecksumSettings, key: str) -> Callable[[bytearray], None]:
    with needing_the_extra():
        library = import_module(f"e2e.{profile}")
    ids, bits = settings.data_id, _HEADERS[profile].data_id_bits
    if len(ids) not in ((1, 16) if profile == "p02" else (1,)) or max(ids) >> bits:
        allowed = "a byte, or 16 of them" if profile == "p02" else f"one number of up to {bits} bits"
        raise InputError(f"{key}.data_id: got {', '.join(map(hex, ids))}; allowed: {allowed}")
    data_id = bytes(ids * (16 // len(ids))) if profile == "p02" else ids[0]
    options = {"offset": settings.offset} if settings.offset else {}
    if profile in ("p01", "p11"):
        if (mode := getattr(library, f"E2E_{profile}_DATAID_{settings.data_id_mode}".upper(), None)) is None:
            raise InputError(f"{key}.data_id_mode: got {settings.data_id_mode!r}; allowed for {profile}: both, nibble")
        options["data_id_mode"] = mode
    protect = getattr(library, f"e2e_{profile}_protect")
    return lambda data: protect(data, data_id, increment_counter=False, **options)


def _span(settings: ChecksumSettings, size: int, key: str) -> slice:
    first, last = settings.span or (0, size - 1)
    if not first <= last < size:
        raise InputError(f"{key}.span: got {first} to {last}; allowed: the first and the last byte, of 0 to {size - 1}")
    return slice(first, last + 1)
