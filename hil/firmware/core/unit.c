/* The main loop. One image serves both clocks: a drive is in real time unless it starts with a STEP. */
#include <string.h>

#include "board.h"
#include "drive.h"
#include "model.h"
#include "text.h"

/* The first STEP and its bytes come on different ports, so either may be first. No block ends this early. */
#define FIRST_STEP_S 1.4
#define LONGEST_STEP_S 2.001

static struct {
    enum { WAITING, STARTED, REAL_TIME, LOCKSTEP } phase;
    double started_s;    /* by the board's clock, at the first byte */
    int64_t ahead_bytes; /* read from the device, less those that the steps have announced */
    bool stepping;
    double step_number, step_end_s;
} unit;

static void restart(void)
{
    for (uint8_t stale; board_read(DEVICE, &stale);) {}
    memset(&unit, 0, sizeof unit);
    drive_restart();
    board_write(DEVICE, GREETING.bytes, GREETING.size);
    say("MODEL " MODEL_HASH "\nREADY\n");
}

static void begin_step(const char *text)
{
    double numbers[3];
    if (read_numbers(text, numbers, 3) != 3 || numbers[2] > UINT32_MAX)
        fail("a STEP needs its number, its time and the size for one device");
    if (unit.phase == REAL_TIME || unit.stepping)
        fail("a STEP came in real time, or before the last had its bytes");
    if (numbers[1] < unit.step_end_s || numbers[1] > unit.step_end_s + LONGEST_STEP_S)
        fail("a STEP must end within 2 s after the last");
    unit.phase = LOCKSTEP;
    unit.stepping = true;
    unit.step_number = numbers[0];
    unit.step_end_s = numbers[1];
    unit.ahead_bytes -= (int64_t)numbers[2];
}

static void end_step(void)
{
    drive_advance(unit.step_end_s, 0);
    unit.stepping = false;
    say("ACK ");
    say_number(unit.step_number, 0);
    say("\n");
}

/* Up to the end of one line. Lines that are not commands, or too long for one, are passed over. */
static void read_console(void)
{
    static char line[80];
    static size_t size;
    for (uint8_t byte; board_read(CONSOLE, &byte);) {
        if (byte != '\n' && byte != '\r') {
            if (size < sizeof line)
                line[size++] = (char)byte;
            continue;
        }
        line[size < sizeof line ? size : 0] = '\0';
        size = 0;
        if (!strcmp(line, "RESET"))
            restart();
        else if (!strncmp(line, "STEP ", 5))
            begin_step(line + 4);
        return;
    }
}

static void read_device(void)
{
    for (uint8_t byte; board_read(DEVICE, &byte); unit.ahead_bytes++) {
        if (unit.phase == WAITING) {
            unit.phase = STARTED;
            unit.started_s = board_time_s();
        }
        drive_feed(byte);
    }
}

static void follow_clock(void)
{
    double now_s = board_time_s() - unit.started_s;
    if (now_s < FIRST_STEP_S)
        return;
    if (!board_keeps_time())
        fail("this clock counts instructions, so it cannot follow real time; run QEMU without -icount");
    unit.phase = REAL_TIME;
    drive_advance(now_s, PATIENCE_S);
}

void unit_run(void)
{
    restart();
    for (;;) {
        read_console();
        read_device();
        if (unit.stepping && unit.ahead_bytes >= 0)
            end_step();
        else if (unit.phase == STARTED || unit.phase == REAL_TIME)
            follow_clock();
        board_wait();
    }
}
