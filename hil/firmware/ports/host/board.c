/* A POSIX process as the board. Its console is standard input and output, and its device a port on 127.0.0.1. */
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

static struct pollfd ports[PORTS] = {{STDIN_FILENO, POLLIN, 0}, {-1, POLLIN, 0}};
static struct {
    uint8_t bytes[4096];
    ssize_t next, count;
} inboxes[PORTS];
static struct sockaddr_in device;
static double time_scale = 1;

static void unplug(void)
{
    close(ports[DEVICE].fd);
    ports[DEVICE].fd = -1;
}

static void plug_in(void)
{
    ports[DEVICE].fd = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(ports[DEVICE].fd, (const struct sockaddr *)&device, sizeof device))
        unplug();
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
            unplug();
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
    else if (ports[DEVICE].fd >= 0 && write(ports[DEVICE].fd, bytes, size) < 0)
        unplug();
}

void board_wait(void)
{
    fflush(stdout);
    if (ports[DEVICE].fd < 0)
        plug_in();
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

int main(int count, char **words)
{
    long port = count > 1 ? strtol(words[1], NULL, 10) : 0;
    if (count > 2)
        time_scale = strtod(words[2], NULL);
    if (count > 3 || port < 1 || port > UINT16_MAX || !(time_scale > 0)) {
        fprintf(stderr, "usage: %s PORT [TIME_SCALE], with the device's port number on 127.0.0.1\n", words[0]);
        return 2;
    }
    device.sin_family = AF_INET;
    device.sin_port = htons((uint16_t)port);
    device.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    signal(SIGPIPE, SIG_IGN);
    plug_in();
    unit_run();
}
