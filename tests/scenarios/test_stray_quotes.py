"""Quotes that quote nothing swallow no rows, and a note of several lines is still one cell."""

import pytest

from drowsebench.scenarios import InputError, read_kss
from drowsebench.scenarios.tables import read_table
from drowsebench.scenarios.tables.sheets import read_sheet

SPANS = [(10, 15), (20, 25), (30, 35), (40, 45), (50, 55)]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("layout", ["{0}|{1}|{2}", "{2}|{0}|{1}", "{0}|{2}|{1}", "{2}|{0}|{1}|{2}"])
@pytest.mark.parametrize(
    "notes",
    [
        ["yawn", '"', '"', '"', '"'],
        ['"', "", "", '"', ""],
        ["yawn", '"', "", "", ""],
        ["yawn", "", "", "", '"'],
        ['"tired', "", "", 'drifts 5"', ""],
        ['"so" he said', '"', '"two\nlines"', "", ""],
        ['"at\n10| 20| and later"', "", "", "", ""],
        ['"tired', "", '"two\nlines"', "", ""],
        ['"first\n2 more|of them\n\nlast"', '"\nbelow"', '"said ""no""\n7"', '"a|b"', '"|"'],
    ],
    ids=lambda notes: "".join(notes)[:12],
)
def test_every_row_is_read_whatever_its_note(write, separator, layout, notes):
    if notes[-1] == '"|"' and layout.count("{2}") == 2:
        notes = [*notes[:-1], ""]
    rows = [("start_s", "end_s", "note"), *((*span, note) for span, note in zip(SPANS, notes, strict=True))]
    text = "".join(layout.format(*row) + "\n" for row in rows).replace("|", separator)
    columns = read_table(write("alarms.csv", text), ("start_s", "end_s")).columns
    assert list(zip(columns["start_s"], columns["end_s"], strict=True)) == SPANS


def test_a_ditto_mark_repeats_the_cell_above(write):
    assert read_kss(write("log.csv", 'time_s,kss,subject\n0,3,P1\n60,","\n90,8,""""\n'))[1].tolist() == [3, 3, 8]
    index = write("index.csv", 'record,person,note\na,P1,rain\nb,","\nc,P2,"\nd,P3,"two\nlines"\n')
    (people,) = read_sheet(index, lambda heading: heading == "person", "", text=True).columns([1])
    assert people.words() == ["P1", "P1", "P2", "P3"]


def test_a_ditto_mark_below_nothing_is_no_number(write):
    with pytest.raises(InputError, match="has no KSS ratings"):
        read_kss(write("log.csv", 'time_s,kss\n0,"\n'))


def test_two_lines_that_may_be_a_note_or_two_rows_are_refused(write):
    with pytest.raises(InputError, match="may hold one note of two lines"):
        read_kss(write("log.csv", 'time_s,kss,note\n0,3,"said:\n7,8, or so"\n300,4,\n'))
