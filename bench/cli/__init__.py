"""The command line. Commands import what they need when they run, so that --help is quick."""

import sys

from . import captures, data, firmware, hardware, recordings, studies, testing  # noqa: F401 (each adds its commands)
from .shell import NoSilentRepeats, app

for _command in app.registered_commands:
    _command.cls = NoSilentRepeats


def main() -> None:
    """Exit status: 0 passed, 1 a limit or baseline failed, 2 bad input, 3 the detector, unit or bench broke."""
    try:
        app(sys.argv[1:])  # left to itself, on Windows it would expand %NAME%, $NAME and * even within quotes
    except Exception as error:
        import traceback

        from ...pipeline import DetectorInputError
        from ...scenarios import InputError
        from ..reports.formatting import printable
        from ..workers import BenchError

        if not isinstance(error, InputError | DetectorInputError | BenchError | OSError):
            traceback.print_exc()
        print(printable("\n".join([f"error: {error}", *getattr(error, "__notes__", ())])), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError | DetectorInputError) else 3)
