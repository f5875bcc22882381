/* All the devices at once: their bytes in, and a block of each channel out. */
#pragma once

#include "model.h"

void inputs_restart(void);

void inputs_feed(size_t device, uint8_t byte);

/* Give the frames that have come by now their places in time. */
void inputs_place(double now_s, double patience_s);

/* Whether the block lacks frames that may yet come. */
bool inputs_are_awaited(double now_s, double patience_s);

void inputs_read_block(ChannelName name, float *block);

void inputs_next_block(void);
