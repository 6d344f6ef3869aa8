/* outcome.h: how a call through the broker ended, in fixed words. The job gets a failure's word as
 * its "error", and the audit log keeps it. */
#pragma once

enum call_outcome {
    CALL_REVOKED, /* zero never permits */
    CALL_INVALID,
    CALL_PAST_QUOTA,
    CALL_ADDRESS_REFUSED,
    CALL_UPSTREAM_UNAVAILABLE,
    CALL_REDIRECTED,
    CALL_REPLY_TOO_LARGE,
    CALL_REPLY_WITHHELD,
    CALL_OK,
};

extern const char *const call_outcome_names[]; /* ends with NULL */

/* A word that is not one counts as CALL_REVOKED. */
enum call_outcome call_outcome_of(const char *name);
