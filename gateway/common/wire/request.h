/* request.h: the one frame that the gateway sends to a worker, once it is locked down.
 *
 * The frame comes from the gateway and is trusted. The files that it hands over are not. */
#pragma once

#include "common/base/limits.h"
#include "common/wire/frame.h"

/* An empty file, for what outgrows the worker's heap: see base/bulk.h. */
#define REQUEST_SPILL "spill"

struct request {
    const char *operation;
    struct limits limits;
    json_t *policy; /* for policy_from_json, or NULL */
    json_t *args;   /* an object */
    int folder;     /* the one folder that the worker may read, or -1 */
    struct frame frame;
};

struct named_fd {
    const char *name;
    int fd;
};

/* Sends `request`, less its folder and frame. Borrows everything. */
MUST_USE bool request_send(int socket, const struct request *request, const struct named_fd *files,
                           size_t file_count, int64_t deadline, struct error *err);
MUST_USE bool request_receive(int socket, struct request *out, struct error *err);

bool request_has_file(const struct request *request, const char *name);
/* Borrows the descriptor. */
MUST_USE bool request_file(const struct request *request, const char *name, int *fd,
                           struct error *err);
/* Maps the file for the rest of the worker's life. request_pack also runs pack_check. */
MUST_USE bool request_map(const struct request *request, const char *name, struct slice *out,
                          struct error *err);
MUST_USE bool request_pack(const struct request *request, const char *name, struct slice *out,
                           struct error *err);
