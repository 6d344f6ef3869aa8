#include "common/base/clock.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/timerfd.h>

#include "common/base/slice.h"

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

static struct timespec as_timespec(int64_t ms)
{
    return (struct timespec){ms / SECOND_MS, ms % SECOND_MS * 1000000};
}

/* A time of zero would switch the timer off. */
void clock_set_timer(int timer, int64_t deadline)
{
    struct itimerspec setting = {.it_value = as_timespec(MAX(deadline, 1))};

    timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, NULL);
}

bool clock_await(pthread_cond_t *change, pthread_mutex_t *lock, int64_t deadline)
{
    struct timespec until = as_timespec(deadline);

    return pthread_cond_clockwait(change, lock, CLOCK_MONOTONIC, &until) == 0;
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

bool clock_parse(const char *text, int64_t *start, int64_t *length)
{
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    int64_t milliseconds = 0;

    *length = DAY_MS;
    if (rest && *rest && (rest = strptime(rest, "T%H:%M:%S", &parts))) {
        *length = SECOND_MS;
        for (rest += *rest == '.'; isdigit((unsigned char)*rest); rest++)
            if (*length > 1)
                milliseconds += (*rest - '0') * (*length /= 10);
        rest = strptime(rest, "%z", &parts);
    }
    int64_t offset = parts.tm_gmtoff;
    int day = parts.tm_mday;

    *start = (timegm(&parts) - offset) * SECOND_MS + milliseconds;
    return rest && !*rest && parts.tm_mday == day && *start >= 0;
}

bool clock_parse_zone(const char *text, int64_t *out)
{
    struct slice digits = slice_text(text);
    bool is_west = slice_strip_prefix(&digits, SLICE("-"));
    uint64_t minutes = 0;

    if (text[0] && (!slice_to_u64(digits, &minutes) || minutes > DAY_MS / MINUTE_MS))
        return false;
    *out = (is_west ? -MINUTE_MS : MINUTE_MS) * (int64_t)minutes;
    return true;
}
