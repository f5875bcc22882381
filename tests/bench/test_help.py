"""--help names every command and option, grouped by job, and fits 80 columns."""

import re

import pytest
import typer

from drowsebench.bench.cli.shell import app

COMMANDS = typer.main.get_command(app).commands


@pytest.fixture(autouse=True)
def _eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def test_each_command_has_one_whole_sentence_on_one_line(cli):
    shown = cli("--help").stdout
    summaries = re.findall(r"(?m)^  ([a-z][\w-]+)  +(.*)", shown)
    assert sorted(name for name, _ in summaries) == sorted(COMMANDS)
    assert all(re.fullmatch(r"[A-Z].*[^.]\.", summary) for _, summary in summaries), summaries
    assert max(map(len, shown.splitlines())) <= 80
    assert "\nTest a detector:\n  run " in shown


@pytest.mark.parametrize("name", COMMANDS)
def test_each_option_is_listed_once(cli, name):
    listed = re.findall(r"(?m)^  (--[\w-]+)(?: [^ ]+)?(?:  |$)", cli(name, "--help").stdout)
    options = [each.opts[0] for each in COMMANDS[name].params if each.param_type_name == "option"]
    assert sorted(listed) == sorted([*options, "--help"])


def test_a_long_list_of_options_is_grouped_and_a_short_one_is_not(cli):
    assert "\nReading recordings:\n  --column " in cli("run", "--help").stdout
    assert "Reading recordings" not in cli("score", "--help").stdout
