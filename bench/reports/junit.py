"""junit.xml: a test case for every gate and for every drive."""

from xml.etree import ElementTree

from ..scoring.results import Results
from .formatting import printable


def junit(results: Results) -> str:
    failures = sum(not check.passed for check in results.checks)
    errors = sum(drive.status == "error" for drive in results.drives)
    counts = {"tests": str(len(results.checks) + len(results.drives)), "failures": str(failures), "errors": str(errors)}
    root = ElementTree.Element("testsuites", counts)
    suite = _add(root, "testsuite", name="drowsebench", **counts)
    worse = results.comparison.worse_drives if results.comparison else []
    setbacks = "\n".join(f"{each.label}: {each.how}\n  {each.replay}" for each in worse[:20])
    for check in results.checks:
        case = _add(suite, "testcase", classname="gates", name=check.name)
        if not check.passed:
            _add(case, "failure", f"{check.detail}\n{setbacks}", message=check.detail)
    for drive in results.drives:
        case = _add(suite, "testcase", classname="drives", name=drive.label)
        if drive.status == "error":
            _add(case, "error", f"{drive.traceback}\n{results.run.replay_command(drive)}", message=drive.error or "")
    ElementTree.indent(root)
    head = f'<?xml version="1.0" encoding="utf-8"?>\n<!-- made by {results.made_by} -->\n'
    return head + ElementTree.tostring(root, encoding="unicode") + "\n"


def _add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: str) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, {key: printable(value) for key, value in attributes.items()})
    element.text = printable(text) or None
    return element
