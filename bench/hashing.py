"""The one way in which the bench hashes files."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def hash_files(files: Iterable[Path], text: str = "") -> str:
    """One hash of `text` and of the contents of these files, in their order. Their names do not count."""
    total = hashlib.sha256(text.encode())
    for path in files:
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
