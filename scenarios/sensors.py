"""The sensors through which a drive is recorded."""

from typing import Annotated, Literal

from pydantic import Field

from .files import Section
from .quantities import Value, Within


class Sensors(Section):
    placement: Literal["finger", "wrist"] = Field("finger", description="Of the PPG and EDA sensors")
    movement: Annotated[Value, Within(0, 10)] = Field(1.0, description="Scales movement artefacts; 0: none")
