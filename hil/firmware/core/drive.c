#include "drive.h"

#include "board.h"
#include "detector.h"
#include "inputs.h"
#include "text.h"

static double end_s; /* of the next block */
static Usage most;

void drive_restart(void)
{
    inputs_restart();
    detector_restart();
    end_s = STEP_S;
    most = (Usage){0};
    board_usage(); /* starting up is no part of the first step */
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
    Decision decision = detector_update(inputs_read_block);
    inputs_next_block();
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

void drive_advance(double now_s, double patience_s)
{
    inputs_place(now_s, patience_s);
    for (; end_s <= now_s + 1e-9 && !inputs_are_awaited(now_s, patience_s); end_s += STEP_S)
        answer();
}
