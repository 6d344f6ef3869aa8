#include "common/base/clock.h"

#include <limits.h>
#include <stdio.h>
#include <time.h>

static int64_t read_clock(clockid_t id)
{
    struct timespec now;

    clock_gettime(id, &now);
    return now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}

int64_t clock_now(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t clock_monotonic(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int clock_until(int64_t deadline)
{
    int64_t left = deadline - clock_monotonic();

    return left < 0 ? 0 : left > INT_MAX ? INT_MAX : (int)left;
}

struct timestamp clock_format(int64_t when)
{
    time_t seconds = when / SECOND_MS;
    struct timestamp out;
    struct tm parts;

    gmtime_r(&seconds, &parts);
    size_t len = strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", &parts);

    snprintf(out.text + len, sizeof out.text - len, ".%03dZ", (int)(when % SECOND_MS));
    return out;
}
