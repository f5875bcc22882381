#include "track.h"

#include <math.h>
#include <string.h>

#include "frames.h"

void track_restart(Track *track, const Channel *channel)
{
    memset(track, 0, sizeof *track);
    track->channel = channel;
}

bool track_is_counted(const Track *track)
{
    return LAYOUTS[track->channel->device].counter.size > 0;
}

void track_add(Track *track, uint16_t number, uint16_t bits)
{
    size_t slot = track->arrivals++ % SPARE_FRAMES;
    track->arrived[slot].number = number;
    track->arrived[slot].bits = bits;
}

static double frames_in(const Track *track, double seconds)
{
    return seconds * track->channel->rate_hz;
}

/* How many frames should have come by now. */
static int64_t due_by(const Track *track, double now_s)
{
    return (int64_t)ceil(frames_in(track, now_s) - track->channel->phase - 1e-6);
}

/* A stream starts with the drive, unless it is further behind than jitter explains. */
static void find_offset(Track *track, int64_t due, double patience_s)
{
    int64_t count = (int64_t)track->arrivals;
    track->slipped = (double)(due - count) > frames_in(track, patience_s) ? due - count : 0;
    track->offset = track->slipped + count - 1 - track->arrived[(count - 1) % SPARE_FRAMES].number;
}

/* Of all the places that a counter can mean, it means the one near `due`. */
static int64_t place_of(const Track *track, size_t arrival, int64_t due)
{
    if (!track_is_counted(track))
        return track->next + (int64_t)arrival;
    int64_t latest = due + (UINT16_MAX + 1) / 4, number = track->arrived[arrival % SPARE_FRAMES].number;
    return latest - (uint16_t)(latest - number - track->offset);
}

/* By how many places to move a stream back, whose newest frame is so many early. */
static int64_t slip_back(const Track *track, int64_t early, Moment moment)
{
    int64_t owed = track->slipped > 0 ? track->slipped : 0, taken_back = early < owed ? early : owed;
    return (double)(early - taken_back) > frames_in(track, MAX_LEAD_S + moment.patience_s) ? early : taken_back;
}

/* By how many places to move a stream on, whose newest frame is so many late. */
static int64_t slip_on(const Track *track, int64_t late, Moment moment)
{
    if (track_is_counted(track))
        return (double)late > frames_in(track, MAX_LATE_S + moment.patience_s) ? late : 0;
    int64_t lost = late - (int64_t)frames_in(track, moment.hold_up_s);
    return (double)lost > frames_in(track, moment.patience_s) ? lost : 0;
}

static void put(Track *track, int64_t place, uint16_t bits)
{
    size_t slot = (size_t)(place % TRACK_FRAMES);
    track->placed[slot] = bits;
    track->is_placed[slot / 8] |= (uint8_t)(1 << slot % 8);
}

void track_place(Track *track, Moment moment)
{
    size_t newest = track->arrivals - 1, oldest = newest < SPARE_FRAMES ? 0 : track->arrivals - SPARE_FRAMES;
    int64_t due = due_by(track, moment.now_s);
    if (track_is_counted(track) && !track->has_counted)
        find_offset(track, due, moment.patience_s);
    int64_t last = place_of(track, newest, due), late = due - 1 - last;
    int64_t slip = late < 0 ? -slip_back(track, -late, moment) : slip_on(track, late, moment);
    for (size_t arrival = oldest; arrival <= newest; arrival++) {
        int64_t place = place_of(track, arrival, due) + slip;
        if (place >= track->first && place <= last + slip && place < track->first + TRACK_FRAMES)
            put(track, place, track->arrived[arrival % SPARE_FRAMES].bits);
    }
    track->has_counted = track_is_counted(track);
    track->offset += slip;
    track->slipped += slip;
    track->next = last + slip + 1;
    track->arrivals = 0;
}

double track_behind_s(const Track *track, double now_s)
{
    return (double)(due_by(track, now_s) - track->next) / track->channel->rate_hz;
}

static size_t block_size(const Track *track)
{
    return (size_t)frames_in(track, STEP_S);
}

bool track_is_awaited(const Track *track, Moment moment)
{
    if (track->next >= track->first + (int64_t)block_size(track))
        return false;
    double may_be_late_s = track->has_counted ? MAX_LATE_S : moment.hold_up_s;
    return track_behind_s(track, moment.now_s) <= may_be_late_s + moment.patience_s + 1e-9;
}

void track_read_block(const Track *track, float *block)
{
    size_t slot = (size_t)(track->first % TRACK_FRAMES), size = block_size(track);
    for (size_t i = 0; i < size; i++, slot = (slot + 1) % TRACK_FRAMES)
        block[i] = track->is_placed[slot / 8] >> slot % 8 & 1 ? value_of(track->channel, track->placed[slot]) : NAN;
}

void track_next_block(Track *track)
{
    size_t slot = (size_t)(track->first % TRACK_FRAMES), size = block_size(track);
    for (size_t i = 0; i < size; i++, slot = (slot + 1) % TRACK_FRAMES)
        track->is_placed[slot / 8] &= (uint8_t)~(1u << slot % 8);
    track->first += (int64_t)size;
}
