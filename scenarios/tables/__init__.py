"""Tables of numbers, as people and spreadsheets save them."""

from .cells import plain
from .named import IN_ORDER, Table, read_table
from .ratings import checked_kss, read_kss

__all__ = ["IN_ORDER", "Table", "checked_kss", "plain", "read_kss", "read_table"]
