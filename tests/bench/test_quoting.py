"""Commands for the prompt of Windows. Each of these reached a program as it was given, through Wine's cmd.exe."""

import pytest

from drowsebench.bench.outputs import quoted_for_cmd

QUOTED = {
    r"out\replay": r"out\replay",
    "": '""',
    "in_time_rate>=0.8": '"in_time_rate>=0.8"',
    "R&D.csv": '"R&D.csv"',
    'note="a & b"': '"note=""a & b"""',
    "%PATH%": '^%"PATH"^%',
    "my lab\\": '"my lab\\\\"',
    'a\\"b': '"a\\\\""b"',
}


@pytest.mark.parametrize("word", QUOTED)
def test_a_word_stays_text(word):
    assert quoted_for_cmd(word) == QUOTED[word]
