"""From the options of a run to its subject. A new kind of subject is a module, and a line here."""

from .direct import Direct
from .options import SubjectOptions
from .subject import Subject


def choose_subject(options: SubjectOptions) -> Subject:
    """The wired kinds load only when they are chosen, which keeps a direct run's workers quick to start."""
    if options.unit is not None or options.against is not None:
        from .boards.subject import UnitOnBoards

        return UnitOnBoards.of(options)
    if options.via == "hil":
        from .behind_wires import DetectorBehindWires

        return DetectorBehindWires.of(options)
    return Direct.of(options)
