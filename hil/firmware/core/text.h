/* Text on the console. The C library's printf and strtod would bring a heap with them. */
#pragma once

#include <stddef.h>

void say(const char *text);

/* With this many decimals, or as "nan". */
void say_number(double value, unsigned decimals);

_Noreturn void fail(const char *why);

/* Read plain decimal numbers, each after one space. Returns how many; 0 for more than `most`, or for other text. */
size_t read_numbers(const char *text, double *numbers, size_t most);
