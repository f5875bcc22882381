/* One drive, apart from the clock that paces it: bytes in, lines of text out. */
#pragma once

#include <stdint.h>

void drive_restart(void);

void drive_feed(uint8_t byte);

/* Answer each block that has ended by now. A block waits up to `patience_s` for its last frames. */
void drive_advance(double now_s, double patience_s);
