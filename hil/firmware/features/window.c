#include "window.h"

#include <math.h>
#include <string.h>

#include "series.h"

enum { THINNING = VEHICLE_HZ / THIN_HZ, N = THIN_STEP * THINNING };

void window_restart(Window *window)
{
    fill_nan(window->samples, WINDOW);
}

void window_advance(Window *window, ReadBlock *read, ChannelName name)
{
    float block[N];
    read(name, block);
    window->has_signal = varies(block, N);
    memmove(window->samples, window->samples + THIN_STEP, 2 * THIN_STEP * sizeof(float));
    for (size_t i = 0; i < THIN_STEP; i++)
        window->samples[2 * THIN_STEP + i] = (float)known_mean(block + i * THINNING, THINNING);
}

/* Fill x from `first` up to `stop`. A gap at either end of the window holds the value beside it. */
static void bridge(float x[WINDOW], size_t first, size_t stop)
{
    float from = first > 0 ? x[first - 1] : x[stop], to = stop < WINDOW ? x[stop] : from;
    for (size_t i = first; i < stop; i++)
        x[i] = from + (to - from) * (float)(i + 1 - first) / (float)(stop + 1 - first);
}

bool window_bridged(const Window *window, float out[WINDOW])
{
    memcpy(out, window->samples, sizeof window->samples);
    size_t lost = 0;
    for (size_t i = 0; i < WINDOW; i++)
        lost += isnan(out[i]) ? 1 : 0;
    if ((double)lost / WINDOW > 1 - KNOWN_SHARE)
        return false;
    for (size_t first = 0; first < WINDOW; first++) {
        size_t stop = first;
        while (stop < WINDOW && isnan(out[stop]))
            stop++;
        bridge(out, first, stop);
    }
    return true;
}
