/* All that the firmware needs of a board. A port implements these, starts its hardware, and calls unit_run. */
#pragma once

#include "model.h"

typedef enum {
    CONSOLE, /* lines of text: the alarm out, RESET and lockstep's STEP in */
    DEVICE,  /* frames in, a start command out. The other devices follow, in the order of model.h */
    PORTS = DEVICE + DEVICES
} Port;

/* A figure that the board cannot measure is 0. */
typedef struct {
    uint32_t flash_bytes;
    uint32_t ram_bytes;    /* with all that is reserved for the stack */
    uint32_t stack_bytes;  /* the deepest so far */
    uint32_t instructions; /* since the last call */
} Usage;

/* The next byte, if one has come. Bytes must be kept while the firmware computes. */
bool board_read(Port port, uint8_t *byte);

void board_write(Port port, const void *bytes, size_t size);

/* Sleep until a byte comes, and for 10 ms at most. It may return at once. */
void board_wait(void);

/* Seconds since any fixed moment. */
double board_time_s(void);

/* False where that time is not the wall's, as in an emulator that counts instructions. */
bool board_keeps_time(void);

Usage board_usage(void);

/* The firmware cannot go on, and has said why. */
_Noreturn void board_stop(void);

_Noreturn void unit_run(void);
