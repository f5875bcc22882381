"""Compiled code as a detector. Each step gets the latest samples that were taken before its end."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ....hil.notices import Notice
from ....pipeline import CHANNELS, Block, Decision, DetectorInputError, Signal
from ....scenarios.files import choices
from .code import CompiledCode
from .feeds import Feed
from .matching import bind_inputs, input_arrays
from .outputs import choose_outputs, named_state
from .settings import checked_values, choose_step_s


class CompiledDetector:
    """The code starts with its first step, so that making one of these only to ask for its needs starts nothing."""

    def __init__(self, name: str, open_code: Callable[[], CompiledCode], params: Mapping[str, Any]) -> None:
        self._started = self._has_decided = False
        try:
            self._code = open_code()
            self._connect(params)
        except DetectorInputError as error:
            raise DetectorInputError(f"{name}: {error}") from None

    def _connect(self, params: Mapping[str, Any]) -> None:
        interface = self._code.interface
        own = [each.name for each in (*interface.parameters, *interface.outputs)]
        own += input_arrays(interface.inputs, params)
        for name in params:
            if name not in (*own, "step_s"):
                raise DetectorInputError(f"--param: got {name!r}; {choices(name, [*own, 'step_s'])}")
        self._parameters = {
            each.name: checked_values(each, params[each.name]) for each in interface.parameters if each.name in params
        }
        others = {name: value for name, value in params.items() if name not in self._parameters}
        self._outputs = choose_outputs(interface.outputs, others)
        bindings, constants = bind_inputs(interface.inputs, others)
        self._inputs = [constants.get(place, math.nan) for place in range(len(interface.inputs))]
        self._flagged = {each.channel for each in bindings if each.is_valid_flag}
        self._feeds = [
            Feed(each, holds=not interface.takes_nan, before=0.0 if each.channel in self._flagged else None)
            for each in bindings
        ]
        self.channels = tuple(dict.fromkeys(each.channel for each in bindings))
        period_s = 1 / max(CHANNELS[name].rate_hz for name in self.channels)
        self.step_s = choose_step_s(interface, None if "step_s" in own else params.get("step_s"), period_s)

    def update(self, block: Block) -> Decision | None:
        inputs = self._inputs
        for feed in self._feeds:
            feed.push(block[feed.binding.channel].tolist())
            for place, value in zip(feed.binding.places, feed.values, strict=False):
                inputs[place] = value
        if not self._started:
            if not all(feed.is_full for feed in self._feeds):
                return None
            self._started = True
            self._code.start(self._parameters, self.step_s, inputs)
        outputs, roles = self._code.step(block.time_s, inputs), self._outputs
        alarm = roles["alarm"].flag(outputs)
        is_ready = "ready" not in roles or roles["ready"].flag(outputs)
        state = named_state(roles, outputs)
        self._has_decided |= alarm or is_ready or state is not None
        if not self._has_decided:
            return None
        score = float(outputs[roles["score"].place]) if is_ready and "score" in roles else None
        return Decision(alarm, score, state)

    def close(self) -> None:
        self._code.close()

    def notices(self, signals: Mapping[str, Signal]) -> list[Notice]:
        """Where an input gets something other than all of its channel."""
        texts = []
        for feed in self._feeds:
            binding = feed.binding
            name, channel = binding.name, CHANNELS[binding.channel]
            values = signals[channel.name].values
            if binding.skips_samples(self.step_s):
                texts.append(
                    f"the input {name} gets {len(binding.places) / self.step_s:.3g} of the {channel.rate_hz} samples a "
                    f"second of {channel.name}: at each step of {self.step_s:g} s only the latest, unfiltered"
                )
            if binding.overflows(values):
                texts.append(f"the input {name} cannot hold all values of {channel.name}, and stopped at its limit")
            if feed.holds and channel.name not in self._flagged and np.isnan(values).any():
                texts.append(
                    f"the input {name} kept its last value while {channel.name} was lost; "
                    f"an input that is given {channel.name}:valid would be told of that"
                )
        return [Notice(text) for text in texts]
