"""What `check` prints."""

from collections.abc import Sequence

from rich.console import Console

from ...hil.checking import Findings
from .terminal import plain


def print_findings(findings: Findings, unit_file: str, console: Console) -> None:
    def say(text: str, style: str = "") -> None:
        console.print(plain(text, style), soft_wrap=True)

    say(f"Board {findings.board}" if findings.board else unit_file, "bold")
    for line in findings.lines:
        say(f"  {line.name} ({line.address})")
        for heading, text in (("sent", line.sent), ("heard", line.heard), ("understood", line.understood)):
            say(f"    {heading:12}{text}")
    if findings.version:
        say(f"  Version: {findings.version}")
    if trouble := findings.trouble:
        say(f"  Likely cause: {trouble.cause}", "bold red")
        for text in f"{trouble.evidence}\n{trouble.advice}".strip().splitlines():
            say(f"    {text}")
    else:
        say(f"  Nothing went wrong in {findings.played_s:.0f} s of a drive. Not verified:")
        for text in findings.unverified:
            say(f"    - {text}", "yellow")
    console.print()


def print_verdict(reasons: Sequence[str], console: Console) -> None:
    for reason in reasons:
        console.print(plain("ERROR:", "bold red"), plain(reason), soft_wrap=True)
    if not reasons:
        console.print(plain("PASS:", "bold green"), "the wiring works, as far as a few seconds can show")
