"""The parts that every page is made of, in a browser."""

import base64
import io

import pytest
from PIL import Image

from drowsebench.bench.reports.formatting import ReportTable
from drowsebench.bench.reports.pages import (
    Axis,
    Chart,
    DriveList,
    DriveTimeline,
    Folded,
    GuideLine,
    Page,
    PageLinks,
    PageSection,
    Paragraph,
    Picture,
    Point,
    Series,
    ShellCommand,
    render,
)

MARKUP = "</script><i>\"'&{{ 7*7 }}"
RIGHT, DOWN = "\ue014", "\ue015"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    values = [[f"night, driver {number}", None if number == 3 else (number * 7) % 20] for number in range(20)]
    table = ReportTable("", ["Drive", "Alarms"], [[name, str(count)] for name, count in values], values=values)
    timelines = [DriveTimeline(title=name, duration_s=3600, kss_from_s={0: 3, 1800: 8}) for name, _ in values]
    line = Series(MARKUP, "line", [Point(1, 0.1, label=MARKUP), Point(2, float("nan")), Point(4, 0.4)])
    dots = Series("dots", "points", [Point(3, 0.9, "the third", y_interval=(0.8, None))])
    bars = Series("bars", "bars", [Point(2, 0), Point(6, 1)])
    Image.new("RGB", (900, 30)).save(png := io.BytesIO(), "png")
    parts = [
        Chart(MARKUP, Axis("Count"), Axis("Share", is_share=True), [line, dots], [GuideLine("y", 0.5, "limit")]),
        Folded(MARKUP, [Chart("Bars", Axis("Size"), Axis("", categories=["short", "long " * 40]), [bars])]),
        Paragraph(MARKUP),
        ShellCommand(MARKUP, MARKUP),
        Picture(png.getvalue(), MARKUP),
        PageLinks(MARKUP, {MARKUP: "a b#/report.html"}),
        DriveList(table, timelines),
    ]
    path = tmp_path_factory.mktemp("parts") / "page.html"
    path.write_text(render(Page(title=MARKUP, sections=[PageSection(MARKUP, parts)], terms=["KSS"])), encoding="utf-8")
    return path


@pytest.fixture
def page(path, open_page):
    return open_page(path)


def touch(page, element, *shares):
    """Puts a finger down, moves it and lifts it, at these shares of the element's width."""
    box = page.browser.execute_script("return arguments[0].getBoundingClientRect()", element)
    points = [[{"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}] for share in shares]
    events = [("touchStart", points[0]), *(("touchMove", each) for each in points[1:]), ("touchEnd", [])]
    for kind, where in events:
        page.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": where})


def test_every_part_fits_a_phone_and_keeps_text_as_text(path, open_page):
    page = open_page(path, 360)
    page.one("summary").click()
    assert page.width <= 360 and not page.all("i")
    for selector in ("h1", "h2", "h3", "summary", ".plain", "code", ".legend span", ".links a", ".picture figcaption"):
        assert page.texts(selector)[0] == MARKUP
    assert page.one(".links a").get_dom_attribute("href") == "./a%20b%23/report.html"
    assert page.one("img").get_property("naturalWidth") == 900
    assert "Karolinska" in page.one("#terms").text


def test_a_table_sorts_by_value_and_filters(page):
    def column(number):
        return page.texts(f"#drives td:nth-child({number})")

    page.one("th button", "Alarms").click()
    assert column(2)[:3] == ["19", "18", "17"] and column(2)[-1] == "None"
    page.one("th button", "Alarms").send_keys("\n")
    assert column(2)[:3] == ["0", "2", "3"] and column(2)[-1] == "None"
    page.one("#drives input").send_keys("NIGHT driver 1")
    assert column(1) == page.texts("article h3") == ["night, driver 1"]


def test_a_chart_is_read_by_keyboard_and_by_touch_and_its_legend_hides_a_series(page):
    plot, readout = page.one(".chart .plot"), page.one(".chart .readout")
    plot.send_keys(RIGHT, RIGHT)
    assert readout.text == f"{MARKUP}: Count 4; Share 40%"
    plot.send_keys(DOWN)
    assert readout.text == "dots: the third"
    touch(page, plot, 0.05)
    assert readout.text == f"{MARKUP}: Count 1; Share 10%"
    page.one(".legend button").click()
    touch(page, plot, 0.05)
    assert readout.text == "dots: the third"


def test_a_timeline_zooms_by_touch_and_by_keyboard(path, open_page):
    page = open_page(path, 390)
    ground = page.one("article .ground")
    touch(page, ground, 0.5, 0.6, 0.75)
    touch(page, page.one("article .ground"), 0.5)
    assert page.one("article .readout").text in ("0:37:29 · KSS 8", "0:37:30 · KSS 8")
    page.one("article .plot").send_keys("0")
    touch(page, page.one("article .ground"), 0.25)
    assert page.one("article .readout").text in ("0:14:59 · KSS 3", "0:15:00 · KSS 3")


def test_the_theme_follows_the_system_and_its_button(path, open_page):
    def is_dark():
        return int(page.one("body").value_of_css_property("background-color").split("(")[1].split(",")[0]) < 128

    page = open_page(path, dark=True)
    assert is_dark()
    page.one("#theme").click()
    assert not is_dark()


def test_print_has_every_row_and_what_is_folded_away(page):
    def shown(selector):
        return sum(each.is_displayed() for each in page.all(selector))

    assert (shown("#drives tbody tr"), shown(".chart .plot svg")) == (12, 1)
    assert base64.b64decode(page.browser.print_page()).startswith(b"%PDF")
    page.browser.execute_script("dispatchEvent(new Event('beforeprint'))")
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    assert (shown("#drives tbody tr"), shown(".chart .plot svg")) == (20, 2)
