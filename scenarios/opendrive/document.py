"""The XML of an OpenDRIVE file, and the numbers in it."""

from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree
from numpy.typing import NDArray

from ..files import InputError

Floats = NDArray[np.float64]

MAX_BYTES = 20_000_000
MAX_LENGTH_M = 500_000  # of all the roads in a file
_MAX_NUMBER = 1e9


def read_document(path: Path) -> Element:
    """The root of a file, whose roads have distinct ids and are not too long. Tags have lost their namespace."""
    try:
        if not path.is_file():
            raise InputError("no such file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"larger than the limit of {MAX_BYTES // 10**6} MB")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(error.strerror) from None
    try:
        root: Element = ElementTree.fromstring(content)
    except DefusedXmlException:
        raise InputError("declares XML entities, which OpenDRIVE does not use") from None
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"not valid XML: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != "OpenDRIVE":
        raise InputError(f"got the root element <{root.tag:.40}>; allowed: <OpenDRIVE>")
    for name, count in Counter(road.get("id") for road in root.iterfind("road")).items():
        if count > 1:
            raise InputError(f"{count} roads have the id {name!r:.40}; allowed: one")
    length_m = sum(abs(attribute(each, "length")) for each in root.iterfind("road/planView/geometry"))
    if length_m > MAX_LENGTH_M:
        raise InputError(f"got {length_m / 1000:.0f} km of roads; allowed: up to {MAX_LENGTH_M // 1000} km")
    return root


def attribute(element: Element, name: str) -> float:
    """An attribute that must be a number."""
    if (text := element.get(name)) is None:
        raise InputError(f"<{element.tag}> {name}: is missing")
    try:
        if abs(value := float(text)) <= _MAX_NUMBER:
            return value
    except ValueError:
        pass
    raise InputError(f"<{element.tag}> {name}: got {text!r:.40}; allowed: a number within ±{_MAX_NUMBER:g}")


def in_order(parent: Element, path: str, start: str = "s") -> list[Element]:
    """The records at this path, by the attribute that says where each starts."""
    return sorted(parent.iterfind(path), key=lambda element: attribute(element, start))
