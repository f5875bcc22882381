/* From bytes to frames, and from their fields to values. model.h holds each device's layout. */
#pragma once

#include "model.h"

/* Add a byte to the `latest` of a device, and say whether they are now a good frame.
 *
 * Every byte is tried as a frame's last, so damage costs no later frame: not even where one that was cut short is made
 * whole by the first byte of the next. */
bool scan(const Layout *layout, uint8_t latest[LONGEST_FRAME_BYTES], uint8_t byte);

/* Unsigned and little-endian. A field that the layout lacks has no bytes, and reads 0. */
uint16_t read_field(const uint8_t *frame, Field where);

/* What the bits of a channel's field mean, in its own unit. NaN for "no reading". */
float value_of(const Channel *channel, uint16_t bits);
