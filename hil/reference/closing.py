"""The unit closes its detector after the bench has stopped listening. So it leaves a failure of that in a file."""

import faulthandler
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..wires.links import UnitError

_FILE = "failure.txt"
_QUOTED_CHARACTERS = 600


@contextmanager
def ending_on_request(folder: Path) -> Iterator[None]:
    """In the unit: SIGTERM leaves the block, which closes the detector."""
    with (folder / _FILE).open("w") as failure:

        def end(*_: object) -> None:
            faulthandler.enable(failure, all_threads=False)
            sys.exit()

        signal.signal(signal.SIGTERM, end)
        try:
            yield
        except Exception as error:
            failure.writelines(traceback.format_exception_only(error))
            raise
        finally:
            faulthandler.disable()


def require_closed_well(folder: Path) -> None:
    """In the bench, once the unit has ended."""
    if failure := (folder / _FILE).read_text(errors="replace").strip():
        raise UnitError(f"the detector failed as it was closed: {failure[:_QUOTED_CHARACTERS]}")
