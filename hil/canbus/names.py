"""What the name of a signal gives away. A DBC file has no other way to mark a counter or a checksum."""

import re

from .dbc import DbcSignal

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CHECKSUM = re.compile(r"\b(crc|chk|cks|check sum|\w*(checksum|checksumme|chksum|cksum|chksm|pruefsumme))\b|\bcs$")
_COUNTER = re.compile(
    r"\b(bz|sqc|(alive|alv|rolling|roll|msg|message|seq|sequence) ?(counter|count|cntr|cnt|ctr)|counter)\b"
    r"|\b(alive|no cnt)$|^(cnt|zaehler)\b"
)
_COUNTS_OTHER_THINGS = re.compile(r"pulse|puls|tooth|tick|edge|rotat|dist|odo|err|fault|fail|event|cycle|ignition")


def looks_like_a_checksum(slot: DbcSignal) -> bool:
    return slot.signal.length >= 3 and len(slot.names) < 3 and bool(_CHECKSUM.search(_words(slot)))


def looks_like_a_counter(slot: DbcSignal) -> bool:
    signal, words = slot.signal, _words(slot)
    is_plain = 2 <= signal.length <= 16 and (signal.scale, signal.offset) == (1, 0) and not signal.is_multiplexer
    return is_plain and bool(_COUNTER.search(words)) and not _COUNTS_OTHER_THINGS.search(words)


def _words(slot: DbcSignal) -> str:
    return " ".join(_WORD.findall(slot.signal.name)).lower()
