/* From bytes to readings. model.h holds the layout: that of the recorders' frames, or of the G29's reports. */
#pragma once

#include "model.h"

typedef struct {
    uint8_t bytes[FRAME_BYTES];
    size_t count;
} Scanner;

typedef struct {
    size_t channel;
    uint16_t number; /* by the frame's counter, if it has one */
    float value;
} Reading;

/* Whether this byte completes a good frame. After anything else, the search goes on from the very next byte. */
bool scan(Scanner *scanner, uint8_t byte, Reading *reading);
