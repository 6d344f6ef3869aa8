/* Ordering a task again. It gives no right: what it yields is checked as any order is. */
#include "flow/access.h"
#include "flow/orders/draft.h"

/* Only a reader may give settings, and needs to only where they are not the upload's own. */
static bool add_file(struct db *db, const struct principal *requester, const json_t *upload,
                     json_t *files, struct error *err)
{
    json_t *settings = json_object_get(upload, "settings");
    const char *id = json_get_text(upload, "input");
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err, "SELECT settings_json FROM inputs WHERE id = $1", id))
        return false;
    bool is_own = json_is_object(settings) && may_read_input(upload, requester) &&
                  !json_equal(settings, json_object_get(row, "settings"));

    return json_push(files,
                     json_pack("{ss s{ss sO*}}", "name", json_get_text(upload, "name"), "file",
                               "input", id, "settings", is_own ? settings : NULL),
                     err);
}

/* A title goes with its question, and a policy with its profile. */
static void keep_as_pair(json_t *earlier, const json_t *order, const char *one, const char *other)
{
    if (json_object_get(order, one) || json_object_get(order, other)) {
        json_object_del(earlier, one);
        json_object_del(earlier, other);
    }
}

static bool describe_order(struct db *db, const struct task *task,
                           const struct principal *requester, json_t **out, struct error *err)
{
    AUTO_JSON json_t *files = json_array();

    for (size_t i = 0; i < json_array_size(task->uploads); i++)
        if (!add_file(db, requester, json_array_get(task->uploads, i), files, err))
            return false;
    return task_describe(db, task, out, err) &&
           json_put(*out, "policy", json_string(task->policy.name), err) &&
           json_put(*out, "inputs", files_by_input(files, "file"), err);
}

/* Inputs and parameters are replaced one by one, and everything else whole. */
static bool overlay(json_t *earlier, json_t *order, struct error *err)
{
    const char *key;
    json_t *value;

    json_object_foreach (order, key, value)
        if (json_object_update(json_object_get(earlier, key), value) != 0 &&
            !json_put(earlier, key, json_incref(value), err))
            return false;
    return true;
}

bool order_complete(struct db *db, const struct principal *requester, json_t *order, json_t **out,
                    struct error *err)
{
    const char *id = json_get_text(order, "from");
    AUTO_JSON json_t *earlier = NULL;
    AUTO_TASK struct task task = {0};

    if (!json_object_get(order, "from"))
        return (*out = json_incref(order));
    if (!task_load(db, id, &task, err))
        return false;
    if (!is_requester_of(requester, &task))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such task");
    if (!describe_order(db, &task, requester, &earlier, err))
        return false;
    keep_as_pair(earlier, order, "title", "question");
    keep_as_pair(earlier, order, "profile", "policy");
    if (!json_object_get(earlier, "profile"))
        json_object_del(earlier, "parameters");
    if (!overlay(earlier, order, err))
        return false;
    *out = TAKE(earlier);
    return true;
}
