"""The words in the names of a DBC file's signals and values."""

import re

CHECKSUM = re.compile(r"\b(crc|chk|chks|cks|\w*(ch?e?c?k ?su?m|checksumme|pruefsumme))\b|\b(cs|sum)$")
COUNTER = re.compile(
    r"\b(bz|sqc|(alive|alv|rolling|roll|msg|message|seq|sequence) ?(counter|count|cntr|cnt|ctr)|counter)\b"
    r"|\b(alive|no cnt)$|^(cnt|zaehler)\b"
)
_NO_READING = re.compile(
    r"\b(s?na|n a|not? ?avail\w*|unavail\w*|invalid|not ?valid|error|fault\w*|fail\w*|init\w*|unknown|undefin\w*"
    r"|no ?data|fehler|ungueltig|nicht verfuegbar)\b"
)


def plain_words(name: str) -> str:
    """Such as "signal not available" for `SignalNot_Available`."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()


def names_a_protection(signal_name: str) -> bool:
    return any(pattern.search(plain_words(signal_name)) for pattern in (CHECKSUM, COUNTER))


def says_no_reading(value_name: str) -> bool:
    """Whether it means "not available", "error" or the like. `NoError` does not."""
    return bool(_NO_READING.search(re.sub(r"\bno (error|fault|fail)\w*", "", plain_words(value_name))))
