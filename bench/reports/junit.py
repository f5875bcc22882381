"""junit.xml: a test case for every gate and for every drive."""

import json
from xml.etree import ElementTree

from ..scoring.metrics import Metrics
from ..scoring.results import Results
from .budget import left_out_by_scenario
from .formatting import HEADLINE_METRICS, printable
from .states import STATE_METRICS, shows_states
from .worlds import by_world


def junit(results: Results) -> str:
    failures = sum(not check.passed for check in results.checks)
    errors = sum(drive.status == "error" for drive in results.drives)
    left_out = left_out_by_scenario(results)
    tests = len(results.checks) + len(results.drives) + len(left_out)
    counts = {"tests": str(tests), "failures": str(failures), "errors": str(errors)}
    root = ElementTree.Element("testsuites", counts)
    suite = _add(root, "testsuite", name="drowsebench", skipped=str(len(left_out)), **counts)
    worse = results.comparison.worse_drives if results.comparison else []
    setbacks = "\n".join(f"{each.label}: {each.how}\n  {each.replay}" for each in worse[:20])
    if figures := _figures(results):
        properties = _add(suite, "properties")
        for name, value in figures.items():
            _add(properties, "property", name=name, value=json.dumps(value))
    for check in results.checks:
        case = _add(suite, "testcase", classname="gates", name=check.name)
        if not check.passed:
            _add(case, "failure", f"{check.detail}\n{setbacks}", message=check.detail)
    for drive in results.drives:
        case = _add(suite, "testcase", classname="drives", name=drive.label)
        if drive.status == "error":
            _add(case, "error", f"{drive.traceback}\n{results.run.replay_command(drive)}", message=drive.error or "")
    for scenario, (skipped, asked) in left_out.items():
        case = _add(suite, "testcase", classname="budget", name=scenario)
        _add(case, "skipped", message=f"The budget left out {skipped} of the {asked} drives of {scenario}.")
    if results.has_several_worlds:
        scores = by_world(results)
        _add(suite, "system-out", "\n".join(" | ".join(row) for row in [scores.headings, *scores.rows]))
    ElementTree.indent(root)
    head = f'<?xml version="1.0" encoding="utf-8"?>\n<!-- made by {results.made_by} -->\n'
    return head + ElementTree.tostring(root, encoding="unicode") + "\n"


def _figures(results: Results) -> Metrics:
    """Those of each of several worlds, and those of states."""
    of_states = STATE_METRICS if shows_states(results) else ()
    if not results.has_several_worlds:
        return {name: results.summary[name] for name in of_states}
    names = (*HEADLINE_METRICS, *of_states)
    return {f"{world}: {name}": each.summary[name] for world, each in results.worlds.items() for name in names}


def _add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: str) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, {key: printable(value) for key, value in attributes.items()})
    element.text = printable(text) or None
    return element
