/* database.h: where the signatures are, and what state their folder is in.
 *
 * The folder is the operator's, and trusted. freshclam may change it at any moment. */
#pragma once

#include "common/base/error.h"

enum source { SOURCE_TEST, SOURCE_SYSTEM, SOURCE_FOLDER };
extern const char *const source_names[];

struct fingerprint {
    char hex[33];
};

struct database {
    enum source source;
    const char *folder;       /* NULL for the test set */
    struct fingerprint stamp; /* of the files' names, sizes and times: cheap to take again */
    int64_t updated_at;       /* of its newest signature file, in milliseconds */
};

/* Looks where `setting`, the value of LAZARET_SIGNATURES or NULL, says. `*out` borrows it. A
 * folder with no signature file is ERROR_UNAVAILABLE. */
MUST_USE bool database_find(const char *setting, struct database *out, struct error *err);

bool database_same(const struct database *a, const struct database *b);

/* Of the files' names and contents, so it is the same on every host with these signatures. */
MUST_USE bool database_digest(const struct database *database, struct fingerprint *out,
                              struct error *err);
