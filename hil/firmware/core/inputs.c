#include "inputs.h"

#include <math.h>
#include <string.h>

#include "frames.h"
#include "track.h"

static uint8_t latest_bytes[DEVICES][LONGEST_FRAME_BYTES];
static Track tracks[CHANNELS];

void inputs_restart(void)
{
    memset(latest_bytes, 0, sizeof latest_bytes);
    for (size_t k = 0; k < CHANNELS; k++)
        track_restart(&tracks[k], &CHANNEL_TABLE[k]);
}

void inputs_feed(size_t device, uint8_t byte)
{
    const Layout *layout = &LAYOUTS[device];
    uint8_t *frame = latest_bytes[device];
    if (!scan(layout, frame, byte))
        return;
    for (size_t k = 0; k < CHANNELS; k++) {
        const Channel *channel = &CHANNEL_TABLE[k];
        if (channel->device == device && channel->id == read_field(frame, layout->id))
            track_add(&tracks[k], read_field(frame, layout->counter), read_field(frame, channel->field));
    }
}

/* How late all the streams with a counter are at once, as behind a busy hub; 0 if they are not.
 * A stream without a counter cannot tell late frames from lost ones. It is taken to be held up with the others. */
static double common_hold_up_s(double now_s, double patience_s)
{
    double behind_s = (double)INFINITY;
    for (size_t k = 0; k < CHANNELS; k++)
        if (tracks[k].has_counted)
            behind_s = fmin(behind_s, track_behind_s(&tracks[k], now_s));
    return LEAST_HOLD_UP_S <= behind_s && behind_s <= MAX_LATE_S + patience_s ? behind_s + HOLD_UP_SLACK_S : 0;
}

void inputs_place(double now_s, double patience_s)
{
    for (size_t k = 0; k < CHANNELS; k++)
        if (tracks[k].arrivals && track_is_counted(&tracks[k]))
            track_place(&tracks[k], (Moment){now_s, patience_s, 0});
    for (size_t k = 0; k < CHANNELS; k++)
        if (tracks[k].arrivals)
            track_place(&tracks[k], (Moment){now_s, patience_s, common_hold_up_s(now_s, patience_s)});
}

bool inputs_are_awaited(double now_s, double patience_s)
{
    Moment moment = {now_s, patience_s, common_hold_up_s(now_s, patience_s)};
    for (size_t k = 0; k < CHANNELS; k++)
        if (track_is_awaited(&tracks[k], moment))
            return true;
    return false;
}

void inputs_read_block(ChannelName name, float *block)
{
    for (size_t k = 0; k < CHANNELS; k++)
        if (CHANNEL_TABLE[k].name == name)
            track_read_block(&tracks[k], block);
}

void inputs_next_block(void)
{
    for (size_t k = 0; k < CHANNELS; k++)
        track_next_block(&tracks[k]);
}
