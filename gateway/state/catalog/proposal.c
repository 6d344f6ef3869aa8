#include "state/catalog/proposal.h"

#include "common/base/clock.h"
#include "common/crypto/digest.h"
#include "state/audit/audit.h"
#include "state/store/row.h"
#include "state/users/safeguards.h"

#define SELECT_PROPOSAL(more)                                                                      \
    "SELECT p.id AS proposal, kind, subject, users.name AS proposer, p.created_at" more            \
    " FROM proposals p JOIN users ON users.id = p.proposer WHERE p.tenant = $1"

static const char *const kind_names[] = {"policy", "terms", "defaults", NULL};

void proposal_free(struct proposal *proposal)
{
    json_release(&proposal->row);
}

static bool record(struct db *db, const struct principal *owner, const struct proposal *proposal,
                   const char *type, struct error *err)
{
    struct audit_event event = {owner->tenant, type, owner->name, NULL};
    struct digest digest;

    return digest_json(proposal->after, &digest, err) &&
           audit_record(db, &event,
                        json_pack("{ss ss ss ss ss}", "proposal", proposal->id, "kind",
                                  kind_names[proposal->kind],
                                  proposal->kind == PROPOSAL_TERMS ? "input" : "name",
                                  proposal->subject, "proposer", proposal->proposer, "change",
                                  digest_format(&digest).text),
                        err);
}

bool proposal_make(struct db *db, const struct principal *owner, const struct proposal *proposal,
                   json_t **out, struct error *err)
{
    const char *kind = kind_names[proposal->kind];
    struct proposal made = *proposal;
    struct safeguards safeguards;
    struct id id;

    *out = NULL;
    if (!safeguards_load(db, owner->tenant, &safeguards, err))
        return false;
    made.id = id.text;
    made.proposer = owner->name;
    return !safeguards.second_owner ||
           (id_new("prop", &id, err) &&
            db_run(db, err,
                   "DELETE FROM proposals WHERE tenant = $1 AND kind = $2 AND subject = $3",
                   owner->tenant, kind, made.subject) &&
            db_run(db, err,
                   "INSERT INTO proposals (id, tenant, kind, subject, before_json, after_json,"
                   " proposer, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                   id.text, owner->tenant, kind, made.subject, made.before, made.after,
                   owner->user.text, clock_now()) &&
            record(db, owner, &made, "change-proposed", err) &&
            db_one(db, out, err, SELECT_PROPOSAL("") " AND p.id = $2", owner->tenant, id.text));
}

bool proposal_list(struct db *db, const char *tenant, json_t **out, struct error *err)
{
    return db_all(db, out, err, SELECT_PROPOSAL("") " ORDER BY p.created_at, p.id", tenant);
}

bool proposal_load(struct db *db, const char *tenant, const char *id, struct proposal *out,
                   struct error *err)
{
    if (!db_one(db, &out->row, err, SELECT_PROPOSAL(", before_json, after_json") " AND p.id = $2",
                tenant, id))
        return false;
    if (!out->row)
        return fail_as(err, ERROR_NOT_FOUND,
                       "no such proposal waits. It may have been decided, or replaced");
    struct row_reader reader = {.row = out->row};

    out->id = row_text(&reader, "proposal");
    out->kind = row_choice(&reader, "kind", kind_names);
    out->subject = row_text(&reader, "subject");
    out->proposer = row_text(&reader, "proposer");
    out->before = row_json_or_null(&reader, "before");
    out->after = row_json_or_null(&reader, "after");
    return row_finish(&reader, "a proposal", err);
}

bool proposal_end(struct db *db, const struct principal *owner, const struct proposal *proposal,
                  const char *type, struct error *err)
{
    return db_run(db, err, "DELETE FROM proposals WHERE id = $1", proposal->id) &&
           record(db, owner, proposal, type, err);
}
