"""What a drive on wires leaves in its folder."""

from dataclasses import dataclass, replace
from pathlib import Path

from ...hil.captures.file import BYTES_FILE, CAN_FILE
from ...pipeline.stepping import Response


@dataclass(frozen=True)
class Keeping:
    """The bytes are written as they pass, so they are there whatever ends the drive. Only a good end removes them."""

    folder: Path | None = None  # without one, nothing is kept
    always_bytes: bool = False

    def went_well(self, response: Response) -> Response:
        if self.folder is None or self.always_bytes:
            return response
        for name in (BYTES_FILE, CAN_FILE):
            (self.folder / name).unlink(missing_ok=True)
        capture = response.diagnostics["capture"] | {"has_bytes": False, "bytes_cut_s": None}
        return replace(response, diagnostics=response.diagnostics | {"capture": capture})
