"""Find the state that a line of a unit's text names."""

import re

from ..answer import NAMED_STATES, NamedState, UnknownState
from .cables import AlarmCable


class StateText:
    def __init__(self, alarm: AlarmCable, pattern: str) -> None:
        """`pattern` is text such as "STATE {value}"."""
        words = alarm.states or {state: (state,) for state in NAMED_STATES}
        self._states = {word: state for state, each in words.items() for word in each}
        self._is_default = not alarm.describes_states
        before, after = map(re.escape, pattern.split("{value}"))
        start = r"(?<!\w)" if re.match(r"\w", pattern) or not before else ""
        longest_first = "|".join(map(re.escape, sorted(self._states, key=len, reverse=True)))
        self._known = re.compile(rf"{start}{before}\s*({longest_first})(?![\w-]){after}")
        # Without text around it, only its case and punctuation give away a word that was meant as a state.
        loosely = "|".join(r"[\W_]*".join(re.findall(r"[^\W_]+", word)) or re.escape(word) for word in self._states)
        word = r"\S+" if before or after else rf"(?:{loosely})(?!\w)"
        self._any = re.compile(rf"{start}{before}\s*{word}{after}", re.IGNORECASE)
        self._misspelt = re.compile(r"(?<![^\W_])state[\W_]*(micro[\W_]*sleep|unresponsive)", re.IGNORECASE)

    def read(self, line: str) -> NamedState | UnknownState | None:
        if found := self._known.search(line):
            return self._states[found[1]]
        if found := self._any.search(line) or self._misspelt.search(line):
            return UnknownState(found[0].strip(), may_be_chatter=self._is_default)
        return None
