#include "drive.h"

#include "board.h"
#include "detector.h"
#include "frames.h"
#include "text.h"
#include "track.h"

static Scanner scanner;
static Track tracks[CHANNELS];
static double end_s; /* of the next block */
static Usage most;

void drive_restart(void)
{
    scanner = (Scanner){0};
    for (size_t channel = 0; channel < CHANNELS; channel++)
        track_restart(&tracks[channel], &STREAMS[channel]);
    detector_restart();
    end_s = STEP_S;
    most = (Usage){0};
    board_usage(); /* starting up is no part of the first step */
}

void drive_feed(uint8_t byte)
{
    Reading reading;
    if (scan(&scanner, byte, &reading))
        track_add(&tracks[reading.channel], reading.number, reading.value);
}

static void say_if_higher(const char *name, uint32_t value, uint32_t *highest)
{
    if (value <= *highest)
        return;
    *highest = value;
    say("USED ");
    say(name);
    say(" ");
    say_number(value, 0);
    say("\n");
}

static void answer(void)
{
    float blocks[CHANNELS * BLOCK_SAMPLES];
    for (size_t channel = 0; channel < CHANNELS; channel++)
        track_take_block(&tracks[channel], blocks + channel * BLOCK_SAMPLES);
    Decision decision = detector_update(blocks);
    say(decision.alarm ? "ALARM ON SCORE " : "ALARM OFF SCORE ");
    say_number((double)decision.score, 6);
    say(" TIME ");
    say_number(end_s, 1);
    say("\n");

    Usage usage = board_usage();
    say_if_higher("flash_bytes", usage.flash_bytes, &most.flash_bytes);
    say_if_higher("ram_bytes", usage.ram_bytes, &most.ram_bytes);
    say_if_higher("stack_bytes", usage.stack_bytes, &most.stack_bytes);
    say_if_higher("instructions_per_step", usage.instructions, &most.instructions);
}

static bool block_is_full(void)
{
    for (size_t channel = 0; channel < CHANNELS; channel++)
        if (!track_fills_block(&tracks[channel]))
            return false;
    return true;
}

void drive_advance(double now_s, double patience_s)
{
    for (size_t channel = 0; channel < CHANNELS; channel++)
        track_place(&tracks[channel], now_s, patience_s);
    for (; end_s + (block_is_full() ? 0 : patience_s) <= now_s + 1e-9; end_s += STEP_S)
        answer();
}
