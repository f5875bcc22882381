/* A POSIX process as the board. Its console is standard input and output, and each device a port on 127.0.0.1. */
#define _POSIX_C_SOURCE 200809L

#include "board.h"

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static struct pollfd ports[PORTS] = {{STDIN_FILENO, POLLIN, 0}};
static struct {
    uint8_t bytes[4096];
    ssize_t next, count;
} inboxes[PORTS];
static uint16_t port_numbers[PORTS];
static double time_scale = 1;

static void unplug(Port port)
{
    close(ports[port].fd);
    ports[port].fd = -1;
}

static void plug_in(Port port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons(port_numbers[port]),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    ports[port] = (struct pollfd){socket(AF_INET, SOCK_STREAM, 0), POLLIN, 0};
    if (connect(ports[port].fd, (const struct sockaddr *)&address, sizeof address))
        unplug(port);
}

bool board_read(Port port, uint8_t *byte)
{
    if (inboxes[port].next >= inboxes[port].count) {
        if (poll(&ports[port], 1, 0) <= 0)
            return false;
        inboxes[port].next = 0;
        inboxes[port].count = read(ports[port].fd, inboxes[port].bytes, sizeof inboxes[port].bytes);
        if (inboxes[port].count <= 0) {
            if (port == CONSOLE)
                exit(EXIT_SUCCESS);
            unplug(port);
            return false;
        }
    }
    *byte = inboxes[port].bytes[inboxes[port].next++];
    return true;
}

void board_write(Port port, const void *bytes, size_t size)
{
    if (port == CONSOLE)
        fwrite(bytes, 1, size, stdout);
    else if (ports[port].fd >= 0 && write(ports[port].fd, bytes, size) < 0)
        unplug(port);
}

void board_wait(void)
{
    fflush(stdout);
    for (Port port = DEVICE; port < PORTS; port++)
        if (ports[port].fd < 0)
            plug_in(port);
    if (inboxes[CONSOLE].next >= inboxes[CONSOLE].count)
        poll(ports, PORTS, 2);
}

double board_time_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((double)now.tv_sec + (double)now.tv_nsec * 1e-9) * time_scale;
}

bool board_keeps_time(void)
{
    return true;
}

Usage board_usage(void)
{
    return (Usage){0};
}

void board_stop(void)
{
    exit(EXIT_FAILURE);
}

/* A port number for each device, then perhaps the time scale. */
static bool read_arguments(int count, char **words)
{
    if (count < PORTS || count > PORTS + 1)
        return false;
    for (Port port = DEVICE; port < PORTS; port++) {
        long number = strtol(words[port], NULL, 10);
        if (number < 1 || number > UINT16_MAX)
            return false;
        port_numbers[port] = (uint16_t)number;
    }
    if (count > PORTS)
        time_scale = strtod(words[PORTS], NULL);
    return time_scale > 0;
}

int main(int count, char **words)
{
    if (!read_arguments(count, words)) {
        fprintf(stderr, "usage: %s PORT... [TIME_SCALE], with a port number on 127.0.0.1 for each of: %s\n", words[0],
                DEVICE_NAMES);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    for (Port port = DEVICE; port < PORTS; port++)
        plug_in(port);
    unit_run();
}
