#include "flow/access.h"
#include "flow/orders/draft.h"
#include "flow/orders/order.h"
#include "state/audit/audit.h"

static bool may_see(const struct draft *draft, const char *name)
{
    json_t *upload;
    size_t i;

    json_array_foreach (draft->task.uploads, i, upload)
        if (json_text_is(json_object_get(upload, "name"), name) &&
            !may_read_input(upload, draft->requester))
            return false;
    return true;
}

static bool add_table(const struct inspector *inspector, const struct draft *draft, size_t at,
                      json_t *tables, struct error *err)
{
    const struct input *input = &draft->task.policy.inputs[at];
    AUTO_JSON json_t *args = json_pack("{ss}", "input", input->name);
    struct order order = {"table",
                          "preview",
                          NAMES(CHECK_INPUT),
                          &draft->task.policy,
                          args,
                          .reads = FILES({"rows", draft->staging.inputs[at].rows})};
    AUTO_REPLY struct reply reply = {0};

    return call_worker(inspector, &order, &reply, err) &&
           json_push(tables,
                     json_pack("{ss so sI sO sO}", "name", input->name, "columns",
                               json_array_of_texts(input->schema.names), "count",
                               (json_int_t)json_get_int(reply.data, "count"), "first_rows",
                               json_object_get(reply.data, "first_rows"), "sums",
                               json_object_get(reply.data, "sums")),
                     err);
}

/* Access is checked again in the transaction that records who saw the rows. */
static bool record(struct store *store, struct draft *draft, json_t *tables, struct error *err)
{
    const struct principal *requester = draft->requester;
    struct audit_event event = {requester->tenant, "input-previewed", requester->name, NULL};
    AUTO_DB struct db *db = NULL;
    json_t *upload;
    size_t i;

    if (!db_begin_on(store, NULL, &db, err) || !draft_check_again(db, draft, err))
        return false;
    for (i = json_array_size(tables); i-- > 0;)
        if (!may_see(draft, json_get_text(json_array_get(tables, i), "name")))
            json_array_remove(tables, i);
    json_array_foreach (draft->task.uploads, i, upload)
        if (may_see(draft, json_get_text(upload, "name")) &&
            !audit_record(db, &event,
                          json_pack("{ss ss}", "input", json_get_text(upload, "input"), "policy",
                                    draft->task.policy.name),
                          err))
            return false;
    return db_commit(db, err);
}

bool task_preview(struct gateway *gateway, const struct principal *requester, json_t *order,
                  json_t **out, struct error *err)
{
    AUTO_DRAFT struct draft draft = {.requester = requester, .given = order};
    AUTO_JSON json_t *preview = json_pack("{s[]}", "tables");
    json_t *tables = json_object_get(preview, "tables");
    AUTO_DB struct db *db = NULL;

    if (!db_connect(gateway->store, &db, err) || !draft_open(db, &draft, err))
        return false;
    db_release(&db);
    if (!draft_stage(gateway, &draft, false, out, err))
        return false;
    for (size_t i = 0; i < draft.staging.count; i++)
        if (may_see(&draft, draft.task.policy.inputs[i].name) &&
            !add_table(&gateway->inspector, &draft, i, tables, err))
            return false;
    if (!record(gateway->store, &draft, tables, err) ||
        !draft_describe_inputs(&draft, preview, err))
        return false;
    *out = TAKE(preview);
    return true;
}
