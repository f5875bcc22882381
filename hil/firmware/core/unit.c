/* The main loop. One image serves both clocks: a drive is in real time unless it starts with a STEP. */
#include <string.h>

#include "board.h"
#include "drive.h"
#include "inputs.h"
#include "text.h"

/* The first STEP and its bytes come on different ports, so either may be first. No block ends this early. */
#define FIRST_STEP_S 1.4
#define LONGEST_STEP_S 2.001

static struct {
    enum { WAITING, STARTED, REAL_TIME, LOCKSTEP } phase;
    double started_s;             /* by the board's clock, at the first byte */
    int64_t ahead_bytes[DEVICES]; /* read from each device, less those that the steps have announced */
    bool stepping;
    double step_number, step_end_s;
} unit;

static Port port_of(size_t device)
{
    return (Port)(DEVICE + device);
}

static void restart(void)
{
    memset(&unit, 0, sizeof unit);
    drive_restart();
    for (size_t device = 0; device < DEVICES; device++) {
        for (uint8_t stale; board_read(port_of(device), &stale);) {}
        board_write(port_of(device), LAYOUTS[device].greeting.bytes, LAYOUTS[device].greeting.size);
    }
    say("drowsebench-firmware " FIRMWARE_VERSION " MODEL " MODEL_HASH "\nREADY\n");
}

static void begin_step(const char *text)
{
    double numbers[2 + DEVICES];
    const double *sizes = numbers + 2;
    if (read_numbers(text, numbers, 2 + DEVICES) != 2 + DEVICES)
        fail("a STEP needs its number, its time and a size for each of: " DEVICE_NAMES);
    if (unit.phase == REAL_TIME || unit.stepping)
        fail("a STEP came in real time, or before the last had its bytes");
    if (numbers[1] < unit.step_end_s || numbers[1] > unit.step_end_s + LONGEST_STEP_S)
        fail("a STEP must end within 2 s after the last");
    unit.phase = LOCKSTEP;
    unit.stepping = true;
    unit.step_number = numbers[0];
    unit.step_end_s = numbers[1];
    for (size_t device = 0; device < DEVICES; device++) {
        if (sizes[device] > UINT32_MAX)
            fail("a STEP announced more bytes than can come");
        unit.ahead_bytes[device] -= (int64_t)sizes[device];
    }
}

static bool step_has_its_bytes(void)
{
    for (size_t device = 0; device < DEVICES; device++)
        if (unit.ahead_bytes[device] < 0)
            return false;
    return true;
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

static void read_device(size_t device)
{
    for (uint8_t byte; board_read(port_of(device), &byte); unit.ahead_bytes[device]++) {
        if (unit.phase == WAITING) {
            unit.phase = STARTED;
            unit.started_s = board_time_s();
        }
        inputs_feed(device, byte);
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
        for (size_t device = 0; device < DEVICES; device++)
            read_device(device);
        if (unit.stepping && step_has_its_bytes())
            end_step();
        else if (unit.phase == STARTED || unit.phase == REAL_TIME)
            follow_clock();
        board_wait();
    }
}
