/* reply.h: the last frame that a worker sends.
 *
 * The sender may be compromised. It names no job or digest: the gateway knows those from the
 * socket. It must account for exactly the checks that it was asked for, and anything malformed
 * leaves the snapshot in quarantine. A check fails if a finding names it. */
#pragma once

#include "common/base/json.h"

/* What a finding leads to. Zero is the strictest. */
enum action { ACTION_REJECT, ACTION_HOLD, ACTION_WARN };
extern const char *const action_names[]; /* "reject", "hold", "warn", NULL */

/* The built-in checks. A policy's rules add theirs, under the owner's names. */
#define CHECK_POLICY "policy"
#define CHECK_INPUT "input"
#define CHECK_SNAPSHOT "snapshot"
#define CHECK_FILES "files"
#define CHECK_TYPE "type"
#define CHECK_CONTENT "content"
#define CHECK_TABLE "table"
#define CHECK_COMPUTE "computed-tables"
#define CHECK_SCHEMA "schema"
#define CHECK_FOREIGN_KEYS "foreign-keys"
#define CHECK_SENSITIVE "sensitive-data"
#define CHECK_PDF_TEXT "pdf-text"
#define CHECK_MALWARE "malware"
#define CHECK_RENDER "render"

enum { REPLY_MAX_FINDINGS = 200, REPLY_MAX_NOTICES = 200, REPLY_MAX_TEXT = 1500 };
enum { REPLY_MAX_CHOICES = 100 };

/* Everything but `rule` may be left zero. */
struct finding {
    const char *rule; /* the check that it fails */
    enum action action;
    struct slice file;
    uint64_t row; /* the line of the first case, from 1 */
    const char *column;
    uint64_t count; /* of cases with this one cause */
    /* The answers that would settle an unclear input, borrowed: [{key, field, value, label}]. Each
     * sets the policy key `key` of the input, or of its `field` if that is not null. The value of
     * skipRows or keepRows is a list to add to the input's own. */
    json_t *choices;
};

struct reply {
    json_t *checks;   /* {name: version} */
    json_t *findings; /* [{rule, action, file, row, column, count, message, choices?}] */
    json_t *notices;  /* [{file, message, choices?}] */
    json_t *data;     /* what else the operation returns: see docs/contributors/workers.md */
    bool failed;
};

#define AUTO_REPLY AUTO(reply_free)
struct reply reply_new(void);
void reply_free(struct reply *reply);

/* The writers below take any bytes, and make them safe to show. If one runs out of memory,
 * reply_encode fails. */

/* Says that the check ran to its end. `version` names the validator, and its library or
 * signatures. */
void reply_check(struct reply *reply, const char *name, const char *version);

/* Past REPLY_MAX_FINDINGS, a finding only adds to the count of an earlier one with the same rule
 * and action. */
PRINTF(3, 4)
void reply_finding(struct reply *reply, const struct finding *finding, const char *format, ...);

/* What was inferred, skipped, exempted or not checked. It fails nothing. */
PRINTF(3, 4) void reply_notice(struct reply *reply, struct slice file, const char *format, ...);

/* Gives the last notice choices, as a finding has them. Borrows them, and ignores NULL. */
void reply_offer(struct reply *reply, json_t *choices);

/* Takes `value` over. */
void reply_data(struct reply *reply, const char *key, json_t *value);

/* Whether some finding has this action. */
bool reply_has(const struct reply *reply, enum action action);

json_t *reply_encode(const struct reply *reply);
json_t *reply_encode_error(const struct error *err);

/* Borrows `body`, and writes `*out` only on success. `checks` ends with NULL. The error may quote
 * the worker, so it belongs in the verdict and never in a log. */
MUST_USE bool reply_decode(json_t *body, const char *const *checks, struct reply *out,
                           struct error *err);
