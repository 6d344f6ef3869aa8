/* type.h: what each type of backend implements, and what pull.c offers it. */
#pragma once

#include "backends/pull.h"
#include "state/node/settings.h"

/* One step of one job. */
struct pull {
    const struct assignment *job;
    const struct inspector *inspector;
    const struct pull_type *type;
    struct instance *instance;
    const char *backend, *ref;
    json_t *settings; /* with `ref` and `task`. It holds the credential */
};

/* A step that fails is tried again. One that calls instance_reject is not. */
struct pull_type {
    const char *name;
    const struct setting *settings;
    bool is_labelled; /* the backend knows a reference's task, so its name need not say */
    /* Optional: what a table cannot check. */
    bool (*check)(const struct config *config, struct node node, json_t *settings,
                  struct error *err);
    /* Calls pull_record_producer once the reference is known to be the task's. */
    bool (*stop)(struct pull *pull, struct error *err);
    bool (*collect)(struct pull *pull, struct snapshot *out, struct error *err);
    bool (*dispose)(struct pull *pull, struct error *err);
};

extern const struct pull_type docker_type, kubernetes_type, s3_type, directory_type, ext4_type,
    command_type, upload_type;

/* ERROR_NOT_FOUND if the configuration has no backend of that name. */
MUST_USE bool pull_type_of(const struct config *config, const char *backend,
                           const struct pull_type **out, struct error *err);
MUST_USE bool pull_settings(const struct config *config, const char *backend,
                            const struct pull_type *type, json_t **out, struct error *err);
/* Of letters, digits and "._-" in steps that are joined by '/', with no step "." or "..". */
bool path_is_plain(struct slice path);

/* `details` is borrowed, and may be NULL. */
MUST_USE bool pull_record_producer(struct pull *pull, bool saw_stop, bool saw_isolation,
                                   json_t *details, struct error *err);

/* Runs a process that holds the credential, with the settings added to the order's arguments. Its
 * refusal rejects the instance. `*data` is the reply's; `data` may be NULL. */
MUST_USE bool pull_call(struct pull *pull, struct order order, json_t **data, struct error *err);
/* The same for one that writes a tar to `spool`, which is then unpacked. `order.writes` may hold
 * two more files. */
MUST_USE bool pull_tar(struct pull *pull, struct order order, struct snapshot *out,
                       struct error *err);
