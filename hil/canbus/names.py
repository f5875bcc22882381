"""What the name of a signal gives away. A DBC file has no other way to mark a counter or a checksum."""

import re

from .dbc import DbcSignal
from .words import CHECKSUM, COUNTER, plain_words

_COUNTER_BESIDE_A_CHECKSUM = re.compile(r"\b(cntr|ctr)$|^(mc|alv)\b")  # elsewhere, Cntr may be a centre
_COUNTS_OTHER_THINGS = re.compile(r"pulse|puls|tooth|tick|edge|rotat|dist|odo|err|fault|fail|event|cycle|ignition")


def looks_like_a_checksum(slot: DbcSignal) -> bool:
    return slot.signal.length >= 3 and len(slot.names) < 3 and bool(CHECKSUM.search(_words(slot)))


def looks_like_a_counter(slot: DbcSignal) -> bool:
    signal, words = slot.signal, _words(slot)
    is_plain = 2 <= signal.length <= 16 and (signal.scale, signal.offset) == (1, 0) and not signal.is_multiplexer
    if not is_plain or _COUNTS_OTHER_THINGS.search(words):
        return False
    if COUNTER.search(words):
        return True
    neighbours = (DbcSignal(slot.message, each) for each in slot.message.signals)
    return bool(_COUNTER_BESIDE_A_CHECKSUM.search(words)) and any(map(looks_like_a_checksum, neighbours))


def _words(slot: DbcSignal) -> str:
    return plain_words(slot.signal.name)
