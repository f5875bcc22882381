#include "text.h"

#include <math.h>
#include <string.h>

#include "board.h"

void say(const char *text)
{
    board_write(CONSOLE, text, strlen(text));
}

void say_number(double value, unsigned decimals)
{
    double scaled = fabs(value);
    for (unsigned i = 0; i < decimals; i++)
        scaled *= 10;
    if (!(scaled < 1e18)) {
        say("nan");
        return;
    }
    char text[32], *first = text + sizeof text;
    uint64_t rest = (uint64_t)(scaled + 0.5);
    *--first = '\0';
    for (unsigned digits = 0; rest || digits <= decimals; digits++, rest /= 10) {
        if (digits && digits == decimals)
            *--first = '.';
        *--first = (char)('0' + rest % 10);
    }
    if (value < 0)
        *--first = '-';
    say(first);
}

void fail(const char *why)
{
    say("FAULT ");
    say(why);
    say("\n");
    board_stop();
}

static const char *read_digits(const char *text, double *value, double *scale)
{
    for (; *text >= '0' && *text <= '9'; text++) {
        *value = *value * 10 + (*text - '0');
        *scale *= 10;
    }
    return text;
}

size_t read_numbers(const char *text, double *numbers, size_t most)
{
    size_t count = 0;
    while (*text == ' ' && count < most) {
        double value = 0, whole = 1, fraction = 1;
        text = read_digits(text + 1, &value, &whole);
        if (whole == 1)
            return 0;
        if (*text == '.')
            text = read_digits(text + 1, &value, &fraction);
        numbers[count++] = value / fraction;
    }
    return *text ? 0 : count;
}
