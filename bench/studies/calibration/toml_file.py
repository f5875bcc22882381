"""A calibration as the text of a population or a scenario."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...outputs import MADE_BY
from ..toml_files import toml_text
from .findings import Finding


def file_text(content: Mapping[str, Any], findings: Sequence[Finding]) -> str:
    """The content as TOML. Its table `driver` comes last, and goes on with a commented line for each finding."""
    others = {key: value for key, value in content.items() if key != "driver"}
    head = toml_text(others | {"driver": content.get("driver", {})})
    lines = [_line(found) for found in sorted(findings, key=lambda each: each.written is None)]
    return f"# made by {MADE_BY} (calibrate)\n{head}" + "\n".join(lines) + "\n"


def _line(found: Finding) -> str:
    doubt = f"; not determined: {found.doubt}" if found.doubt else ""
    if found.written is None:
        return f"# {found.name} keeps its default{doubt}"
    if isinstance(found.written, dict):
        assignment = f"{found.name}.{toml_text(found.written)}"  # a dotted key keeps a draw on one line
    else:
        assignment = toml_text({found.name: found.written})
    return f"{assignment.strip()}  # standard error {found.error:.2g}{doubt}"
