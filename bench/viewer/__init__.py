"""Watch one drive in a window."""

import os
import warnings

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # or pygame greets on import
warnings.filterwarnings("ignore", "pkg_resources is deprecated", module="pygame")

from .window import view  # noqa: E402

__all__ = ["view"]
