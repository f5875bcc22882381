"""The manual's examples run, its commands parse, its links lead somewhere, and its tables keep up with the code."""

import re
import runpy
import shlex
import subprocess
import sys
import tomllib
from itertools import takewhile
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from drowsebench.bench.cli.shell import app
from drowsebench.scenarios import KINDS
from drowsebench.scenarios.metrics import METRICS

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *(f"docs/{path.name}" for path in sorted((ROOT / "docs").glob("*.md")))]
LONG_GUIDES = [
    pytest.param(page, marks=pytest.mark.slow)
    for page in ("tutorial", "test-your-detector", "ci", "worlds", "side-by-side", "eyes")
]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page):
    return [
        (each.info.split() or [""], each.content) for each in MarkdownIt().parse(text(page)) if each.type == "fence"
    ]


def commands(content):
    lines = content.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("drowsebench ")]


@pytest.mark.parametrize("page", ["script-a-scenario", *LONG_GUIDES])
@pytest.mark.usefixtures("in_this_process")
def test_a_guide_can_be_followed_from_top_to_bottom(page, cli, write):
    """A block that starts with a file's name is saved; the others are run. `smoke` stands in for `standard`.

    A command must pass, unless its block says "# exits with 1".
    """
    ran = 0
    for (language, *named), content in blocks(f"docs/{page}.md"):
        if name := next(iter(named or re.findall(r"\A# (\S+\.\w+)\n", content)), None):
            write(name, content)
            if name.startswith("test_"):
                assert subprocess.run([sys.executable, "-m", "pytest", "-q", name]).returncode == 0
        elif language == "python":
            exec(content, {})
        else:
            for words in commands(content):
                one_worker = ["--jobs", 1] * (words[0] in ("run", "search", "features", "generate"))
                done = cli(*("smoke" if word == "standard" else word for word in words), *one_worker)
                assert done.returncode == int("# exits with 1" in content), (words, done.stdout, done.stderr)
                ran += 1
    assert ran
    for added in re.findall(r"(?m)^git add (.*)", text(f"docs/{page}.md")):
        assert {name for name in added.split() if not Path(name).exists()} <= {".github", "wheels"}


def test_the_tutorial_installs_the_wheel_of_this_version():
    version = tomllib.loads(text("pyproject.toml"))["project"]["version"]
    assert f"\nwheels/drowsebench-{version}-py3-none-any.whl\n" in text("docs/tutorial.md")


def test_the_readme_links_to_every_page():
    assert [page for page in PAGES[1:] if f"({page})" not in text("README.md")] == []


@pytest.mark.parametrize("page", PAGES)
def test_every_command_parses_and_every_link_leads_somewhere(page):
    group = typer.main.get_command(app)
    for (language, *_), content in blocks(page):
        if language == "toml":
            tomllib.loads(content)
        for name, *words in commands(content) if language == "sh" else ():
            group.commands[name].make_context(name, list(takewhile(lambda word: word not in (">", "&"), words)))
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", text(path)) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_python_page_has_the_current_names():
    page = runpy.run_path(str(ROOT / "docs" / "write_python_page.py"))["page"]()
    assert text("docs/python.md") == page, "python docs/write_python_page.py"
    assert "- `simulate(scenario, ...)`: Generate one driver's drive.\n" in page


def test_the_reference_has_every_event_and_metric():
    assert all(f"`{kind}`" in text("docs/scenarios.md") for kind in KINDS)
    names = [name.replace(each.state, "STATE") if each.state else name for name, each in METRICS.items()]
    assert all(f"`{name}`" in text("docs/scoring.md") for name in names)
