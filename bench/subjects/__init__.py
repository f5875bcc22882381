"""What is under test: a detector that is stepped, or a unit on wires."""

from .choosing import choose_subject
from .direct import Direct
from .options import SubjectOptions
from .subject import Profile, Subject

__all__ = ["Direct", "Profile", "Subject", "SubjectOptions", "choose_subject"]
