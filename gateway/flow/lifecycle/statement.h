/* statement.h: what a decision rests on, as an in-toto Statement. docs/auditors/receipts.md has its
 * members.
 *
 * It is written in the transaction that decides, and the event's leaf holds its digest. It names
 * checks and files, and quotes no finding, so an auditor can read it without seeing the data. */
#pragma once

#include "common/wire/signing.h"
#include "state/audit/audit.h"

/* The part of a predicate that is known so far of any job, decided or not. `files` is what a
 * release would deliver. */
MUST_USE bool job_facts(struct db *db, const char *job, json_t **out, struct error *err);

/* Records a job's release or rejection, which its row already shows, and keeps the statement for
 * signing. Takes `details` over. */
MUST_USE bool statement_record(struct db *db, const struct audit_event *event, json_t *details,
                               struct error *err);
