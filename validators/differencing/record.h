/* record.h: writing down which rows of its input each group of a table of totals was made from.
 * shown.h has the format. The rows come from parsers that may be compromised. */
#pragma once

#include "common/policy/policy.h"
#include "common/wire/request.h"
#include "validators/lib/keys/keymap.h"

enum { MAX_TABLES = POLICY_MAX_OUTPUTS + POLICY_MAX_RULES };

/* A group's number is its id in `groups` times MAX_TABLES, plus `index`. */
struct totals_table {
    const struct output *output;
    const struct totals_rule *totals;
    int64_t index;
    struct keymap groups; /* the keys of those that it shows. It starts zeroed */
};

/* Adds the table's entries to a pack, and fills `groups`. The caller frees them. */
MUST_USE bool record_groups(const struct request *request, const struct policy *policy,
                            struct totals_table *table, struct writer *out, struct error *err);
