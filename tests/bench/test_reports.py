from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from drowsebench import bench
from drowsebench.scenarios import load_scenario

NASTY = "=1+1 </script><img src=x onerror=alert(1)> [a](b) **c** `d` | [/red] ../e \x1b[2J {{ 7*7 }} $(f)"
SHOWN = NASTY.replace("\x1b", " ")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """A failed comparison, whose scenario and detector have hostile names."""
    folder = tmp_path_factory.mktemp("reports")
    scenario = folder / "scenario.toml"
    scenario.write_text(
        'extends = "sudden-onset"\nsleepiness.shift = 0\nname = "' + NASTY.replace("\x1b", "\\u001b") + '"'
    )
    detector = folder / "<b>&_x_.py"
    detector.write_text(
        "from drowsebench.pipeline import Decision\n"
        "class Clock:\n"
        "    channels, step_s = ('steering', 'ppg'), 10\n"
        "    def __init__(self, at): self.at = at\n"
        "    def update(self, block): return Decision(block.time_s > self.at, block.time_s)\n"
    )
    options = {"drivers": 3, "jobs": 1}
    for name, more in (
        ("old", {"params": {"at": 1200}}),
        ("new", {"params": {"at": 2000}, "baseline": folder / "old"}),
    ):
        bench.run([scenario, "ring-alert"], f"{detector}:Clock", out=folder / name, **options, **more)
    return folder / "new"


@pytest.mark.parametrize("width", [1280, 390])
def test_the_page_draws_offline_fits_its_window_and_keeps_names_as_text(out, open_page, width):
    page = open_page(out / "report.html", width)
    text = page.one("body").text
    assert text.startswith("FAIL") and "<b>&_x_.py" in text and "{{ 7*7 }}" in text and "no type-approval" in text
    assert not page.all("img, b, link, script[src], a:not([href^='#'])")
    assert len(page.all(".chart .plot svg")) == 2 and len(page.all("article .plot svg")) == 3
    assert NASTY in page.texts("article h3")[0]
    assert page.width <= width


def test_markdown_and_junit_keep_names_as_text(out):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse((out / "summary.md").read_text())
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert " ".join(SHOWN.split()) in [child.content for child in inline]
    assert [token.type for token in tokens].count("html_block") == 1  # the bench's own mark
    cases = ElementTree.parse(out / "junit.xml").findall(".//testcase")
    assert f"{SHOWN}, driver 0" in [case.get("name") for case in cases]
    assert any("--driver 0" in case.findtext("failure", "") for case in cases)


def test_the_terminal_and_generate_keep_names_as_text(out, cli):
    shown = cli("compare", out.with_name("old"), out).stdout
    assert "[/red]" in shown and "\x1b" not in shown
    scenario = load_scenario(out.with_name("scenario.toml"), ["duration=5"])
    (folder,) = bench.generate(scenario, "drives", jobs=1)
    assert folder.resolve().parent == Path("drives").resolve()
