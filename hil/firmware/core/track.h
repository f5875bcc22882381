/* Put a stream's frames in their places in time, by the rules of hil/reference/track.py.
 *
 * A counter gives each frame its place, so a lost frame is a NaN and moves nothing. Frames without one follow each
 * other, until they are more than the patience behind the clock. A stream that comes too late for its blocks, or runs
 * ahead, is slipped into step again.
 */
#pragma once

#include "model.h"

#define TRACK_FRAMES 512 /* 8 s: more than lies between the start of a block and the furthest that a stream may lead */

typedef struct {
    const Stream *stream;
    int64_t first;  /* the place of the oldest frame that is still wanted */
    int64_t next;   /* the place after the newest frame */
    int64_t offset; /* from a frame's number to its place */
    bool has_offset;
    float placed[TRACK_FRAMES];
    size_t arrivals; /* since they were last placed; only the newest are kept, as the others would come too late */
    uint16_t numbers[TRACK_FRAMES];
    float values[TRACK_FRAMES];
} Track;

void track_restart(Track *track, const Stream *stream);

void track_add(Track *track, uint16_t number, float value);

/* Place the frames that have been added, as having come together at this time. */
void track_place(Track *track, double now_s, double patience_s);

/* Whether the last frame of the next block, or a later one, has come. */
bool track_fills_block(const Track *track);

void track_take_block(Track *track, float block[BLOCK_SAMPLES]);
