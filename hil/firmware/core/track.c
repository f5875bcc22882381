#include "track.h"

#include <math.h>
#include <string.h>

void track_restart(Track *track, const Stream *stream)
{
    memset(track, 0, sizeof *track);
    track->stream = stream;
    for (size_t i = 0; i < TRACK_FRAMES; i++)
        track->placed[i] = NAN;
}

void track_add(Track *track, uint16_t number, float value)
{
    size_t slot = track->arrivals++ % TRACK_FRAMES;
    track->numbers[slot] = number;
    track->values[slot] = value;
}

/* `due` frames should have come by now. Of all the places that a counter can mean, it means the one near that. */
static int64_t place_of(const Track *track, size_t arrival, int64_t due)
{
    if (!FRAME.counter.size)
        return track->next + (int64_t)arrival;
    int64_t latest = due + (UINT16_MAX + 1) / 4;
    return latest - (uint16_t)(latest - track->numbers[arrival % TRACK_FRAMES] - track->offset);
}

static int64_t slip_for(const Track *track, int64_t oldest, int64_t newest, int64_t due, double patience_s)
{
    int64_t slip = due - 1 - newest;
    double late_s = (double)slip / RATE_HZ;
    if (FRAME.counter.size && slip > 0)
        return oldest < track->first ? slip + llround(MARGIN_S * RATE_HZ) : 0;
    return late_s < -(MAX_LEAD_S + patience_s) || late_s > patience_s ? slip : 0;
}

void track_place(Track *track, double now_s, double patience_s)
{
    if (!track->arrivals)
        return;
    size_t newest = track->arrivals - 1, oldest = newest < TRACK_FRAMES ? 0 : track->arrivals - TRACK_FRAMES;
    int64_t count = (int64_t)track->arrivals, due = (int64_t)ceil(now_s * RATE_HZ - track->stream->phase - 1e-6);
    if (!track->has_offset) { /* a stream starts with the drive, unless it is further behind than can be on its way */
        bool starts_late = (double)(due - count) > patience_s * RATE_HZ;
        track->offset = (starts_late ? due : count) - 1 - track->numbers[newest % TRACK_FRAMES];
    }
    int64_t last = place_of(track, newest, due);
    int64_t slip = slip_for(track, place_of(track, oldest, due), last, due, patience_s);
    for (size_t arrival = oldest; arrival <= newest; arrival++) {
        int64_t place = place_of(track, arrival, due) + slip;
        if (place >= track->first && place <= last + slip && place < track->first + TRACK_FRAMES)
            track->placed[place % TRACK_FRAMES] = track->values[arrival % TRACK_FRAMES];
    }
    track->has_offset = true;
    track->offset += slip;
    track->next = last + slip + 1;
    track->arrivals = 0;
}

bool track_fills_block(const Track *track)
{
    return track->next >= track->first + BLOCK_SAMPLES;
}

void track_take_block(Track *track, float block[BLOCK_SAMPLES])
{
    for (size_t i = 0; i < BLOCK_SAMPLES; i++) {
        float *slot = &track->placed[track->first++ % TRACK_FRAMES];
        block[i] = *slot;
        *slot = NAN;
    }
}
