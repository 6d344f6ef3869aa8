#include "common/policy/plan.h"

#include "common/base/utf8.h"
#include "common/policy/parse.h"

/* Not `schema`, which may name a file, nor anything that lets a job's own bytes out. */
static const char *const table_keys[] = {"sql",   "totals",  SCHEMA_KEYS, "title", "description",
                                         "rules", "maxRows", "position",  NULL};

/* A rule that only warned or held would show its outcome, and the rows that it quotes, to people
 * who may not read the inputs. */
static bool check_table(struct node table, struct error *err)
{
    struct node rules = node_get(table, "rules");

    for (size_t i = 0; i < json_array_size(rules.value); i++) {
        struct node action = node_get(node_at(rules, i), "onFailure");

        if (action.value && !json_text_is(action.value, action_names[ACTION_REJECT]))
            return node_fail(action, err, "a plan's rule can only reject. Remove onFailure");
    }
    return node_mapping(table, table_keys, err);
}

static bool check_allowed(struct node plan, struct error *err)
{
    struct node tables = node_get(plan, "tables");
    const char *key;
    json_t *value;

    if (!node_mapping(plan, plan_keys, err) || !node_require(tables, err) ||
        !node_mapping(tables, NULL, err))
        return false;
    json_object_foreach (tables.value, key, value)
        if (!check_table(node_get(tables, key), err))
            return false;
    return true;
}

bool plan_merge(const struct policy *policy, struct document *plan, const char *digest,
                struct policy *out, struct error *err)
{
    AUTO_JSON json_t *merged = json_deep_copy(policy->document);
    const char *key;
    json_t *value;

    if (!policy->takes_plans)
        return fail_as(err, ERROR_INVALID, "the policy %s fixes the question, and takes no plan",
                       policy->name);
    if (!check_allowed(node_root(plan), err))
        return false;
    out->published = json_incref(policy_published(policy));
    json_object_foreach (plan->root, key, value)
        if (!json_put(merged, key, json_incref(value), err) ||
            !document_copy_place(plan, plan->root, merged, key, err))
            return false;
    return json_put(merged, "plans", json_string(digest), err) &&
           policy_build(&(struct document){plan->file, merged, plan->places}, out, err);
}

/* Whether a report arrives at all tells its reader what the rules found. */
bool plan_queries_rows(const struct policy *policy)
{
    const json_t *tables = json_object_get(policy->document, "tables");
    bool queries = false;

    for (size_t i = 0; i < policy->table_count; i++) {
        const json_t *table = json_object_get(tables, policy->outputs[i].name);

        queries |= policy->outputs[i].reads_rows || json_object_get(table, "rules") ||
                   json_object_get(table, "foreignKeys");
    }
    return policy->plan_digest && queries && policy_shows_rows(policy);
}

static void write_member(const char *key, const json_t *value, int indent, struct buffer *out)
{
    AUTO_FREE char *json = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
    struct slice rest = slice_text(json ? json : json_string_value(value)), line;
    bool is_block = slice_find(rest, SLICE("\n")) != SLICE_NOWHERE;

    out->failed |= !json && !json_is_string(value);
    buffer_printf(out, "%*s", indent, "");
    utf8_add_visible(out, slice_text(key));
    buffer_add_text(out, is_block ? ": |\n" : ": ");
    do {
        slice_split(&rest, '\n', &line);
        buffer_printf(out, "%*s", is_block && line.len ? indent + 2 : 0, "");
        utf8_add_visible(out, line);
        buffer_add_byte(out, '\n');
    } while (rest.len);
}

static void write_tables(json_t *tables, struct buffer *out)
{
    const char *name;
    json_t *table;

    buffer_add_text(out, "tables:\n");
    for (size_t position = 1; position <= json_object_size(tables); position++)
        json_object_foreach (tables, name, table) {
            if ((size_t)json_get_int(table, "position") != position)
                continue;
            buffer_printf(out, "  %s:\n", name);
            for (const char *const *key = table_keys; *key; key++)
                if (json_object_get(table, *key) && strcmp(*key, "position") != 0)
                    write_member(*key, json_object_get(table, *key), 4, out);
        }
}

void plan_write_out(const json_t *plan, struct buffer *out)
{
    for (const char *const *key = plan_keys; *key; key++) {
        json_t *value = json_object_get(plan, *key);

        if (value && strcmp(*key, "tables") == 0)
            write_tables(value, out);
        else if (value)
            write_member(*key, value, 0, out);
    }
}
