/* operation.h: a worker's operation, run in this process on files in memory. */
#pragma once

#include "common/confine/worker.h"
#include "tests/fuzz/support/fuzz.h"

struct harness {
    struct request request;
    struct reply reply;
    json_t *files;
    struct buffer copies[FRAME_MAX_FDS];
};

#define AUTO_HARNESS AUTO(harness_free)
/* `policy` may be NULL. The limits are low enough for a short input to reach them. */
struct harness harness_new(const struct policy *policy);
void harness_free(struct harness *harness);

/* Hands over a file, or a pack of one entry. */
void harness_add(struct harness *harness, const char *file, struct slice bytes);
void harness_add_pack(struct harness *harness, const char *file, struct slice name,
                      struct slice bytes);

/* The operation must finish, since a fault in a file is a finding, and the gateway must accept its
 * reply. True if nothing was found. */
bool harness_run(struct harness *harness, operation_fn *operation, void *state,
                 const char *const *checks);

/* What the operation wrote, borrowed from the harness. A pack must be well formed. */
struct slice harness_file(struct harness *harness, const char *file);
struct slice harness_pack(struct harness *harness, const char *file);

/* The rows must be whole and of the schema's kinds. Gives their number. */
uint64_t harness_count_rows(struct slice bytes, const struct schema *schema);
