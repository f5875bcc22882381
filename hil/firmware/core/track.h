/* Put one channel's frames in their places in time, by the rules of hil/reference/timeline.py.
 *
 * A counter gives each frame its place, so a lost frame is a NaN, and neither it nor a late one moves anything. Frames
 * without a counter follow each other. A stream that is later than it may be is slipped into step, which leaves a gap.
 * If it then runs ahead, its frames were only late, and the slip is taken back.
 *
 * Samples stay the 16 bits that came until a block is read, which halves the memory.
 */
#pragma once

#include "model.h"

/* Beyond a block, 5 s at 64 Hz: it may wait 2 s, a step may bring 2 s more, and a stream may lead by 1 s. */
#define SPARE_FRAMES 320
#define TRACK_FRAMES (LONGEST_BLOCK + SPARE_FRAMES)

typedef struct {
    double now_s;
    double patience_s; /* allows for the jitter of real time */
    double hold_up_s;  /* how late frames without a counter may be besides */
} Moment;

typedef struct {
    const Channel *channel;
    int64_t first;   /* the place of the oldest frame that is still wanted */
    int64_t next;    /* the place after the newest frame */
    int64_t offset;  /* from a frame's number to its place */
    int64_t slipped; /* the sum of all slips */
    bool has_counted; /* a frame with a counter has been placed */
    uint16_t placed[TRACK_FRAMES];
    uint8_t is_placed[(TRACK_FRAMES + 7) / 8]; /* a bit for each */
    size_t arrivals;                           /* since they were last placed; only the newest are kept */
    struct {
        uint16_t number, bits;
    } arrived[SPARE_FRAMES];
} Track;

void track_restart(Track *track, const Channel *channel);

bool track_is_counted(const Track *track);

void track_add(Track *track, uint16_t number, uint16_t bits);

/* Place the frames that have been added, as having come together at this moment. There must be one at least. */
void track_place(Track *track, Moment moment);

double track_behind_s(const Track *track, double now_s);

/* Whether the last frames of the block are missing, and may yet come. */
bool track_is_awaited(const Track *track, Moment moment);

/* The block's values, NaN where lost. */
void track_read_block(const Track *track, float *block);

void track_next_block(Track *track);
