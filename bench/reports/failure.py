"""What a failing test prints: the reasons, and the drives behind them."""

from ..scoring.results import Results
from .formatting import printable, reasons, what_happened
from .leads import Leads

_MOST_DRIVES = 5


def failure_message(results: Results) -> str:
    leads = Leads(results)
    lines = list(reasons(results))
    for place in leads.at_fault(results.checks)[:_MOST_DRIVES]:
        drive = results.drives[place]
        setback = leads.setbacks.get(place)
        lines.append(f"{drive.label}: {f'against the baseline, {setback}' if setback else what_happened(drive)}")
        if replay := results.run.replay_command(drive):
            lines.append(f"  {replay}")
    lines.append(next((each.traceback for each in results.drives if each.traceback), ""))
    return printable("\n".join(lines).rstrip())
