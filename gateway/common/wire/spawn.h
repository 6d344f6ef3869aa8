/* spawn.h: the messages that start a worker and tell how it ended.
 *
 *     gateway  --spawn-->  launcher  --spawn-->  template
 *     gateway  <--ending--  launcher  <--birth--  template
 *
 * None of these three has seen an artifact's contents. Each spawn brings a status socket of its
 * own, on which the ending comes back; hanging up on it kills the worker. */
#pragma once

#include "common/base/names.h"
#include "common/wire/frame.h"

/* Where the launcher and each template find the socket to whoever started them. */
enum { SPAWN_CONTROL_FD = 3, SPAWN_STATUS_INDEX = 0 };

/* What a helper's environment tells it: see struct helper_setup. */
#define SIGNATURES_VARIABLE "LAZARET_SIGNATURES"
#define KEYS_VARIABLE "LAZARET_KEYS"
#define ROTATE_VARIABLE "LAZARET_MAY_ROTATE"

/* The exit code of a worker that could not even build its reply. */
enum { SPAWN_OUT_OF_MEMORY = 71 };

/* Borrows its name and descriptors. */
struct spawn {
    const char *worker;
    uint64_t time_ms, memory_bytes, file_bytes;
    bool names_encoding; /* the request's policy does */
    int status;
    int channel;
    int folder; /* or -1 */
};

MUST_USE bool spawn_send(int socket, const struct spawn *spawn, struct error *err);
MUST_USE bool spawn_decode(const struct frame *frame, struct spawn *out, struct error *err);

struct birth {
    int pidfd;        /* the child's, or -1 in answer to spawn_send_preparation */
    bool is_outdated; /* the template works, but a new one would load something newer */
};

/* Has a template or the launcher get ready, and answer with a birth that has no child. */
MUST_USE bool spawn_send_preparation(int socket, struct error *err);
bool spawn_is_preparation(const struct frame *frame);

/* The birth, or else the `problem` that stopped the template. */
MUST_USE bool spawn_send_birth(int socket, const struct birth *birth, const struct error *problem,
                               struct error *err);
MUST_USE bool spawn_receive_birth(int socket, bool has_child, struct birth *out, struct error *err);

/* Zero is not a clean exit. */
enum ending_kind { ENDING_NOT_STARTED, ENDING_EXITED, ENDING_KILLED, ENDING_TIMED_OUT };

/* Sent only when the worker, and every process that it started, is gone. */
struct ending {
    enum ending_kind kind;
    int code; /* the exit code or the signal */
    uint64_t cpu_ms;
    char reason[768]; /* for ENDING_NOT_STARTED */
};

MUST_USE bool spawn_send_ending(int socket, const struct ending *ending, struct error *err);
MUST_USE bool spawn_receive_ending(int socket, int64_t deadline, struct ending *out,
                                   struct error *err);
