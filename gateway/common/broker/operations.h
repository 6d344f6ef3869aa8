/* operations.h: the `broker` section of a profile: the only calls that a job can have made for it.
 *
 * The section is the operator's, and is trusted. A call comes from the job, and is not. The broker
 * and the gateway each check a call against this. docs/agents/broker.md has the keys. */
#pragma once

#include "common/policy/node.h"

#define BROKER_SOCKET_PATH "/run/broker.sock" /* as the job sees it */

enum parameter_type { PARAMETER_STRING, PARAMETER_INTEGER, PARAMETER_BOOLEAN, PARAMETER_DATE };

struct parameter {
    const char *name;
    enum parameter_type type;
    const char *const *choices; /* a string has these, or else the next two */
    const char *characters;
    uint64_t max_length;
    int64_t minimum, maximum;
};

struct broker_operation {
    const char *name, *method, *path, *example;
    const struct parameter *parameters;
    size_t parameter_count;
    uint64_t quota, reply_bytes, timeout_ms;
};

/* It starts zeroed, with no operation. The text borrows from the section. */
struct operations {
    const char *upstream; /* its name in the configuration */
    const struct broker_operation *all;
    size_t count;
    json_t *section;
    struct arena arena;
};

enum { BROKER_MAX_OPERATIONS = 64, BROKER_MAX_PARAMETERS = 16 };

#define AUTO_OPERATIONS AUTO(operations_free)
void operations_free(struct operations *operations);

/* The section may be absent, or NULL. */
MUST_USE bool operations_read(struct node section, struct operations *out, struct error *err);
MUST_USE bool operations_from_json(json_t *section, struct operations *out, struct error *err);

/* For the contract: null, or {socket, operations}. Nothing in it says where the upstream is. */
json_t *operations_describe(const struct operations *operations);

/* Finds the operation of `call`, {operation, parameters}. A fault is ERROR_INVALID, with a text
 * that quotes nothing from the call. */
MUST_USE bool operations_check(const struct operations *operations, json_t *call,
                               const struct broker_operation **out, struct error *err);

/* Takes a path's text up to its next {NAME}, and that name. False when `*path` is used up. */
MUST_USE bool operation_path_next(struct slice *path, struct slice *text, struct slice *name);
