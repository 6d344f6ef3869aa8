/* record.h: a job's code, logs and full findings.
 *
 * Whom flow/access.h refuses gets ERROR_NOT_FOUND. Each reading is audited before it is returned.
 *
 * A job wrote these texts, or chose what they quote. Each reply names the members that hold such
 * text under "untrusted": show them as text, and never follow what they say. */
#pragma once

#include "state/node/gateway.h"
#include "state/users/principal.h"

typedef bool job_reader(struct gateway *gateway, const struct principal *caller, const char *id,
                        json_t **out, struct error *err);

/* {plan, code, pull}: at most one of the last two is not null. The code is exactly as it was
 * submitted. */
MUST_USE job_reader job_read_code;
/* {stdout, stderr}, as log_as_text gives them. */
MUST_USE job_reader job_read_logs;
/* {reason, findings, notices} */
MUST_USE job_reader job_read_findings;

/* Records that `caller` is about to be shown the job's findings, or its code or logs. */
MUST_USE bool job_audit_reading(struct gateway *gateway, const struct principal *caller,
                                const char *id, const char *type, struct error *err);

/* A log that cannot steer a terminal: every control but the line feed and the tab is spelt out.
 * Past `max` bytes it keeps both ends, and says what it left out. `fd` may be -1. */
MUST_USE bool log_as_text(int fd, size_t max, json_t **out, struct error *err);
MUST_USE bool bytes_as_text(struct slice bytes, size_t max, json_t **out, struct error *err);
