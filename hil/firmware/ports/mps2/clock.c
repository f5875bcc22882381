/* Time, sleep, and what the firmware uses. */
#include "board.h"
#include "mps2.h"

#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)
#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)

#define NS_PER_TICK (1000000000 / CLOCK_HZ)

static bool counts_instructions;
static uint32_t awake_ticks, woke_at;

/* Counts up, and wraps after 171 s. */
static uint32_t ticks(void)
{
    return ~TIMER_VALUE;
}

/* Under QEMU's `-icount shift=0` every instruction takes one nanosecond. Two loops of known length show whether. */
static bool takes_a_nanosecond_each(uint32_t instructions)
{
    uint32_t turns = instructions / 2, before = ticks();
    __asm volatile("1: subs %0, #1\n bne 1b" : "+r"(turns) : : "cc");
    return (ticks() - before) * NS_PER_TICK - instructions <= NS_PER_TICK;
}

void clock_start(void)
{
    TIMER_RELOAD = TIMER_VALUE = UINT32_MAX;
    TIMER_CONTROL = 1;
    counts_instructions = takes_a_nanosecond_each(40000) && takes_a_nanosecond_each(200000);
    SYSTICK_RELOAD = CLOCK_HZ / 100 - 1;
    SYSTICK_CONTROL = 7; /* on, with its interrupt, from the processor's clock */
}

/* An interrupt ends the sleep even while masked, so none is missed, and its handler counts as time awake. */
void board_wait(void)
{
    __asm volatile("cpsid i" ::: "memory");
    if (!uarts_have_bytes()) {
        awake_ticks += ticks() - woke_at;
        __asm volatile("wfi");
        woke_at = ticks();
    }
    __asm volatile("cpsie i" ::: "memory");
}

/* It must be called within every 171 s of a drive, as the main loop does in real time. */
double board_time_s(void)
{
    static uint64_t total;
    total += ticks() - (uint32_t)total;
    return (double)total * (1.0 / CLOCK_HZ);
}

bool board_keeps_time(void)
{
    return !counts_instructions;
}

Usage board_usage(void)
{
    const uint32_t *deepest = stack_bottom;
    while (*deepest == STACK_PAINT)
        deepest++;
    uint32_t now = ticks(), busy_ticks = awake_ticks + now - woke_at;
    awake_ticks = 0;
    woke_at = now;
    return (Usage){
        .flash_bytes = (uintptr_t)flash_end,
        .ram_bytes = (uintptr_t)bss_end - (uintptr_t)stack_bottom,
        .stack_bytes = (uintptr_t)stack_top - (uintptr_t)deepest,
        .instructions = counts_instructions ? busy_ticks * NS_PER_TICK : 0,
    };
}
