/* From bytes to readings. model.h holds the layout: that of the recorders' frames, or of the G29's reports. */
#pragma once

#include "model.h"

typedef struct {
    uint8_t bytes[FRAME_BYTES]; /* the latest */
} Scanner;

typedef struct {
    size_t channel;
    uint16_t number; /* by the frame's counter, if it has one */
    float value;
} Reading;

/* Whether this byte completes a good frame. Every byte is tried as a frame's last, so damage costs no later frame: not
 * even where one that was cut short is made whole by the first byte of the next. */
bool scan(Scanner *scanner, uint8_t byte, Reading *reading);
