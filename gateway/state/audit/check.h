/* check.h: verifying a whole log from its entries (export.h), in constant memory.
 *
 * Nothing is trusted but the keys and the checkpoints that the auditor kept. The first sign of
 * tampering ends the check with ERROR_CONFLICT, and a text that says what and where. */
#pragma once

#include "common/base/names.h"
#include "state/audit/checkpoint.h"

/* It starts zeroed but for its first three members. */
struct log_check {
    const struct keyring *ring;
    const struct checkpoint *kept; /* already opened */
    size_t kept_count;

    char log[NAME_MAX_BYTES + 1]; /* empty until the first entry */
    uint64_t announced;           /* the size that the first entry gave */
    struct frontier frontier;
    uint64_t sealed, confirmed; /* events under the log's own checkpoints, and under kept ones */
    uint64_t checkpoints, withheld;
    uint64_t bare, first_bare; /* events with no opening */
    uint64_t erased;           /* how many of them the log accounts for */

    /* Where the fault lies, as narrowly as is known: from `suspect_first` to `suspect_last`. */
    uint64_t suspect_first, suspect_last;
};

MUST_USE bool log_check_add(struct log_check *check, const json_t *entry, struct error *err);
/* Fails if any event is under no checkpoint. */
MUST_USE bool log_check_finish(struct log_check *check, struct error *err);

/* Checks a log where it is stored, with the signer's keys. Events that are still to be
 * sealed are checked against their hashes alone. `*events` is how many it holds. */
MUST_USE bool audit_verify_stored(struct db *db, struct helper *signer, const char *log,
                                  uint64_t *events, struct error *err);
