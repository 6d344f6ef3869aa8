/* clock.h: time, in milliseconds. */
#pragma once

#include <pthread.h>
#include <time.h>

#include "common/base/attributes.h"

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

int64_t clock_now(void);       /* since 1970, for what is stored */
int64_t clock_monotonic(void); /* for deadlines */

/* What is left until a monotonic deadline, as poll wants it: never negative. */
int clock_until(int64_t deadline);
/* Has a monotonic timerfd go off at the deadline. Zero is at once. */
void clock_set_timer(int timer, int64_t deadline);
/* Waits for a signal, with `lock` held. False once the monotonic deadline has passed. */
bool clock_await(pthread_cond_t *change, pthread_mutex_t *lock, int64_t deadline);

struct timestamp {
    char text[32];
};

/* RFC 3339 in UTC: 2026-03-01T09:30:00.000Z. */
struct timestamp clock_format(int64_t when);

/* A day in UTC, or a time as above with any offset. Gives its start, and its length: a day, a
 * second or less. */
MUST_USE bool clock_parse(const char *text, int64_t *start, int64_t *length);
/* Minutes east of UTC, as milliseconds. Empty is UTC. */
MUST_USE bool clock_parse_zone(const char *text, int64_t *out);
