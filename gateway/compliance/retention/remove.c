#include "compliance/retention/remove.h"

#include "compliance/retention/dispose.h"
#include "flow/access.h"
#include "flow/inputs/input.h"

bool input_remove(struct store *store, const struct principal *caller, const char *id, json_t **row,
                  struct error *err)
{
    struct disposal disposal = {
        {caller->tenant, id, false}, .actor = caller->name, .reason = "the input was removed"};
    AUTO_JSON json_t *input = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_begin(store, &db, err) || !input_find(db, caller, id, &input, err))
        return false;
    if (!may_remove_input(input, caller))
        return fail_as(err, ERROR_FORBIDDEN,
                       "only %s, who uploaded it, or a data owner can remove it",
                       json_get_text(input, "uploader"));
    if (!dispose(db, &disposal, err) || !input_find(db, caller, id, row, err) ||
        !db_commit(db, err))
        return false;
    db_release(&db);
    return blob_sweep(store, err);
}
