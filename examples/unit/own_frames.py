"""Frames that no profile can describe, in both directions. Name the classes in the unit file:

    [[sensor]]
    device = "own_frames.py:Fletcher"

    [alarm]
    decoder = "own_frames.py:OneByte"

Each is made anew for each drive, and its file counts in the unit's hash. The drive is an error if one of them raises,
or takes longer than the unit file's `timeout`.
"""

import struct

import numpy as np

from drowsebench.hil import Answer


class Fletcher:
    """Makes a device's frames. Only `channels`, `rate_hz` and `encode` are required. It may also have:

    marks_lost = True    `encode` also gets frames in which some samples are NaN. Otherwise those are not sent.
    hear(data)           Gets what the unit sends, cut anywhere, and may return the bytes of a reply.
    streaming            While it is False, no frame is sent, and the drive waits to start.
    delimiter = b"\\0"   The byte at which the unit cuts the line, so that stray bytes also spoil the next frame.
    """

    channels = ("eda",)
    rate_hz = 64  # of the samples
    samples_per_frame = 4

    def encode(self, number, samples):
        """One whole frame, from its number and an array for each channel."""
        body = struct.pack("<B4H", number % 256, *np.rint(samples["eda"] * 500).astype(int))
        return b"\xb5\x62" + body + bytes([sum(body) % 256, np.cumsum(list(body)).sum() % 256])

    def quantise(self, channel, values):
        """The values as the unit reads them, for --against and for the report's check of the range."""
        return np.rint(values * 500) / 500


class OneByte:
    """Reads a unit's answers: here a byte each, which is 1 for an alarm."""

    def feed(self, data):
        """The answers that these bytes complete; a message may be cut anywhere.

        An Answer may also have `score`, `time_s`, `ack`, `alive` and `state`. What it leaves out stays as it was, so
        end an eye closure with state="none".
        """
        return [Answer(ready=True, alarm=byte == 1) for byte in data]
