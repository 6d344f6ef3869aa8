/* frame.h: one JSON message, with descriptors, over a Unix stream socket.
 *
 * The peer may be compromised: size, descriptor count and time are all bounded. */
#pragma once

#include "common/base/json.h"

enum { FRAME_MAX_FDS = 48, FRAME_MAX_DEPTH = JSON_MAX_DEPTH + 8 /* it may hold a policy */ };
#define FRAME_MAX_BYTES (16 * MIB)
#define FRAME_NO_DEADLINE INT64_MAX

/* Owns its body and descriptors. */
struct frame {
    json_t *body;
    int fds[FRAME_MAX_FDS];
    size_t fd_count;
};

#define AUTO_FRAME AUTO(frame_free)
void frame_free(struct frame *frame);

MUST_USE bool frame_channel(int *near, int *far, struct error *err);

/* Deadlines are on clock_monotonic. Borrows `body` and `fds`. */
MUST_USE bool frame_send(int socket, const json_t *body, const int *fds, size_t fd_count,
                         int64_t deadline, struct error *err);

/* `*out` must start zeroed, and needs frame_free whatever the result. A peer that hung up
 * between frames is ERROR_GONE. */
MUST_USE bool frame_receive(int socket, int64_t deadline, struct frame *out, struct error *err);

/* Waits until `fd` has one of poll's `events`, or has hung up. */
MUST_USE bool frame_wait(int fd, short events, int64_t deadline, struct error *err);
