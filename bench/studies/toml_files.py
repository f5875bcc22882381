"""The text of the scenarios, suites and populations that studies write."""

import re
from collections.abc import Mapping
from typing import Any

import tomli_w

_PAIR_OF_NUMBERS = re.compile(r"\[\n\s+([-\d.e+]+),\n\s+([-\d.e+]+),\n\s*\]")


def toml_text(content: Mapping[str, Any]) -> str:
    """The content as TOML, with each pair of numbers, such as a keyframe or a draw, on one line."""
    return _PAIR_OF_NUMBERS.sub(r"[\1, \2]", tomli_w.dumps(content))
