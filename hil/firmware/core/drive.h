/* One drive, apart from the clock that paces it: blocks of the inputs in, lines of text out. */
#pragma once

void drive_restart(void);

/* Answer each block that has ended by now and lacks no frame that may yet come. `patience_s` allows for jitter. */
void drive_advance(double now_s, double patience_s);
