/* naming.h: names for files and sheets, made from names that the job chose and so untrusted. */
#pragma once

#include "common/policy/policy.h"

struct naming {
    size_t max_bytes;      /* at least 16, and less than a short_name holds */
    const char *forbidden; /* ASCII characters that become '_', as all that cannot be shown do */
    const char *joint;     /* before the number that tells equal names apart */
};

struct short_name {
    char text[128];
};

/* The name nearest to `wanted` that is not yet in the object `taken`, whatever its case. */
MUST_USE bool naming_pick(struct slice wanted, const struct naming *naming, json_t *taken,
                          struct short_name *out, struct error *err);

/* A file's name less its extension. */
struct slice naming_stem(struct slice file);

/* The name of a report's file: "report", or the words of the task's title, then those of its
 * parameters, and `ending`. */
struct report_name {
    char text[256];
};

struct report_name naming_report(const struct policy *policy, const char *ending);
