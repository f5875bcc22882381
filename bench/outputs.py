"""Files are written whole or not at all, and never over something that the bench did not write."""

import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path

from ..scenarios import InputError

MADE_BY = f"drowsebench {version('drowsebench')}"
UNFINISHED = Path("unfinished", "run.json")  # in the folder of a run, from its start until it has ended well
_OUR_MARK = r"made.by\W+drowsebench \d"


def claim(path: Path, mark: str = _OUR_MARK) -> None:
    """Refuse a path that cannot take a new file, or holds one without the bench's mark near its start."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{folder}: not a folder that can be written to; choose another --out")
    if path.is_file():
        with path.open(encoding="utf-8", errors="replace") as file:
            if re.search(mark, file.read(2000)):
                return
    if path.exists():
        raise InputError(f"{path}: is there already and the bench did not write it; move it or choose another --out")


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A place to write a file or folder, which becomes `path` only if nothing goes wrong."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        yield draft
        if draft.is_dir() and path.is_dir():
            shutil.rmtree(path)
        draft.replace(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        draft.unlink(missing_ok=True)


def write_texts(texts: Mapping[Path, str]) -> None:
    """All are written in full before any takes its place, so a full disk leaves the earlier set as it was."""
    for path in texts:
        claim(path)
    with ExitStack() as stack:
        for path, text in texts.items():
            stack.enter_context(staged(path)).write_text(text, encoding="utf-8", errors="replace")


def file_name(name: str) -> str:
    """A user's name as one harmless part of a path. Different names stay different, whatever the file system."""
    plain = re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[:60]
    return name if plain == name else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}".lstrip("-")


def command_line(words: Sequence[str]) -> str:
    """The words as a command for a user to paste into this system's shell."""
    return " ".join(map(quoted_for_cmd, words)) if os.name == "nt" else shlex.join(words)


def quoted_for_cmd(word: str) -> str:
    """So that the command prompt of Windows passes it on as it is. `subprocess.list2cmdline` leaves & and > bare.

    The prompt knows no backslash before a quote, so quotes are doubled. It expands %NAME% even within quotes.
    """
    if re.fullmatch(r"[\w@+=:./\\-]+", word):
        return word

    def in_quotes(text: re.Match[str]) -> str:
        backslashes_doubled = re.sub(r'(\\+)(?="|\Z)', r"\1\1", text[0])
        return '"' + backslashes_doubled.replace('"', '""') + '"'

    return re.sub(r"[^%]+", in_quotes, word).replace("%", "^%") or '""'
