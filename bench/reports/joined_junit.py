"""One junit.xml for variants side by side, with a test suite for each."""

from collections.abc import Mapping
from xml.etree import ElementTree

from ..outputs import MADE_BY
from ..scoring.results import Results
from .junit import junit


def joined_junit(variants: Mapping[str, Results]) -> str:
    root = ElementTree.Element("testsuites")
    for label, results in variants.items():
        (suite,) = ElementTree.fromstring(junit(results))
        suite.set("name", label)
        for case in suite.iter("testcase"):
            case.set("classname", f"{label}.{case.get('classname')}")
        root.append(suite)
    for count in ("tests", "failures", "errors"):
        root.set(count, str(sum(int(suite.attrib[count]) for suite in root)))
    head = f'<?xml version="1.0" encoding="utf-8"?>\n<!-- made by {MADE_BY} -->\n'
    return head + ElementTree.tostring(root, encoding="unicode") + "\n"
