"""How the bench hashes files."""

import codecs
import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

_CHUNK = 1 << 20


def hash_files(files: Iterable[Path], text: str = "") -> str:
    """One hash of `text` and of the contents of these files, in their order. Their names do not count."""
    total = hashlib.sha256(text.encode())
    for path in files:
        total.update(_digest(path))
    return total.hexdigest()


def hash_data(files: Iterable[Path], text: str = "", line_end: bytes = b"\n") -> str:
    """As `hash_files`, but a text file counts as if it had this `line_end` and no byte-order mark."""
    total = hashlib.sha256(text.encode())
    for path in files:
        total.update(_text_digest(path, line_end) or _digest(path))
    return total.hexdigest()


def former_hashes(files: Sequence[Path], text: str = "") -> list[str]:
    """What release 0.1, which hashed every byte, gave in place of `hash_data`: as the files are, and on Windows."""
    return list(dict.fromkeys([hash_files(files, text), hash_data(files, text, line_end=b"\r\n")]))


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _text_digest(path: Path, line_end: bytes) -> bytes | None:
    """None for a file with a zero byte, which git too takes for binary."""
    digest = hashlib.sha256()
    with path.open(encoding="latin-1") as file:  # which keeps every byte, while all line ends become \n
        chunk = file.read(_CHUNK).encode("latin-1").removeprefix(codecs.BOM_UTF8)
        while chunk:
            if b"\0" in chunk:
                return None
            digest.update(chunk if line_end == b"\n" else chunk.replace(b"\n", line_end))
            chunk = file.read(_CHUNK).encode("latin-1")
    return digest.digest()
