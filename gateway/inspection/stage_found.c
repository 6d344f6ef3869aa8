/* `inputs: any`: a worker describes each file, and the policy then declares what was found.
 *
 * The worker may be compromised. Only names, types and places are taken from it, and the policy's
 * own parser checks them. */
#include "common/policy/resolve.h"
#include "common/policy/settings.h"
#include "inspection/stage_parts.h"

struct search {
    const struct inspector *inspector;
    struct exports *exports;
    json_t *inputs;  /* {name: [column]}, where a column is as the operation `describe` gives it */
    json_t *notices; /* {name: [notice]} */
};

static void search_free(struct search *search)
{
    json_release(&search->inputs);
    json_release(&search->notices);
}

static bool has_type(const json_t *column, const char *type)
{
    return json_text_is(json_object_get(column, "type"), type);
}

static bool is_numeric(const json_t *column)
{
    return has_type(column, "integer") || has_type(column, "number");
}

static json_t *find_column(const json_t *columns, const char *name)
{
    json_t *column;
    size_t i;

    json_array_foreach (columns, i, column)
        if (slice_equal_nocase(slice_text(json_get_text(column, "name")), slice_text(name)))
            return column;
    return NULL;
}

static bool leave_as_text(json_t *column, struct error *err)
{
    json_object_del(column, "scale");
    return json_put(column, "type", json_string("string"), err);
}

static bool widen_number(json_t *column, const json_t *other, struct error *err)
{
    bool is_exact = (has_type(column, "integer") || json_object_get(column, "scale")) &&
                    (has_type(other, "integer") || json_object_get(other, "scale"));
    int64_t mine = json_get_int(column, "scale"), theirs = json_get_int(other, "scale");

    json_object_del(column, "scale");
    return json_put(column, "type", json_string("number"), err) &&
           (!is_exact ||
            json_put(column, "scale", json_integer(mine > theirs ? mine : theirs), err));
}

/* Gives `column` a type that holds the values of `other`, the same column in another file. */
static bool widen(json_t *column, json_t *other, const struct export_file *file, json_t *notices,
                  struct error *err)
{
    bool is_tentative =
        json_get_bool(column, "is_tentative") || json_get_bool(other, "is_tentative");

    if (json_get_bool(other, "is_empty"))
        return true;
    if (json_get_bool(column, "is_empty"))
        return json_object_update(column, other) == 0 || fail_memory(err);
    if (!json_put(column, "is_tentative", json_boolean(is_tentative), err))
        return false;
    if (has_type(column, "string") ||
        (has_type(column, json_get_text(other, "type")) && !has_type(column, "number")))
        return true;
    if (is_numeric(column) && is_numeric(other))
        return widen_number(column, other, err);
    return leave_as_text(column, err) &&
           stage_notice(notices, file, err,
                        "%s is left as text, since it has another type here than in the files "
                        "before. Set its `type`.",
                        json_get_text(column, "name"));
}

/* The file's layout gets the place and the spelling of each column, under the first file's name
 * for it. */
static bool add_column(json_t *known, json_t *column, struct export_file *file, json_t *notices,
                       struct error *err)
{
    const char *heading = json_get_text(column, "name");
    json_t *first = find_column(known, heading);

    if (!heading || !json_get_text(column, "type"))
        return fail_as(err, ERROR_UNAVAILABLE, "the table worker's reply is malformed");
    if (file->number <= 1 && !json_push(known, json_incref(first = column), err))
        return false;
    if (!first)
        return fail_as(err, ERROR_BAD_INPUT,
                       "%s has a column that the input's first file lacks. The files of one input "
                       "need the same headings: give this one a name of its own",
                       export_name(file).text);
    AUTO_JSON json_t *reading = json_pack("{sO* sO*}", "column", json_object_get(column, "column"),
                                          "missingValues", json_object_get(column, "missing"));
    json_t *given = json_object_get(json_object_get(file->settings, "fields"), heading);

    return json_put(column, "name", json_incref(json_object_get(first, "name")), err) &&
           json_put(json_object_get(file->layout, "fields"), json_get_text(first, "name"),
                    TAKE(reading), err) &&
           (!json_object_get(given, "example") ||
            json_put(first, "example", json_incref(json_object_get(given, "example")), err)) &&
           (first == column || widen(first, column, file, notices, err));
}

static bool take_description(struct search *search, struct export_file *file, const json_t *data,
                             struct error *err)
{
    json_t *known = json_object_get(search->inputs, file->input), *column;
    json_t *columns = json_object_get(data, "columns");
    size_t i;

    json_release(&file->layout);
    file->layout = json_pack("{sO* sO* sO* s{}}", "header", json_object_get(data, "header"),
                             "delimiter", json_object_get(data, "delimiter"), "sheet",
                             json_object_get(data, "sheet"), "fields");
    json_array_foreach (columns, i, column)
        if (!add_column(known, column, file, json_object_get(search->notices, file->input), err))
            return false;
    return json_object_size(json_object_get(file->layout, "fields")) == json_array_size(known) ||
           fail_as(err, ERROR_BAD_INPUT,
                   "%s lacks a column that the input's first file has. The files of one input need "
                   "the same headings: give this one a name of its own",
                   export_name(file).text);
}

static bool describe(struct search *search, const struct policy *policy, struct export_file *file,
                     json_t *findings, struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{ss sO* sb}", "input", file->input, "settings",
                                       file->settings, "is_reader", file->is_readable);
    AUTO_POLICY struct policy settled = {0};
    AUTO_REPLY struct reply reply = {0};
    struct order order = {"table",  "describe", stage_checks,
                          &settled, args,       .reads = FILES({"export", file->fd})};

    if (file->number <= 1 && (!json_put(search->inputs, file->input, json_array(), err) ||
                              !json_put(search->notices, file->input, json_array(), err)))
        return false;
    return settings_policy(policy, NULL, file->input, file->settings, &settled, err) &&
           call_worker(search->inspector, &order, &reply, err) &&
           stage_take_reply(&reply, file, findings, json_object_get(search->notices, file->input),
                            err) &&
           (json_array_size(findings) || take_description(search, file, reply.data, err));
}

static bool declare(const struct search *search, struct policy *policy, struct error *err)
{
    AUTO_JSON json_t *found = json_object();
    json_t *columns, *column;
    const char *name;
    size_t i;

    json_object_foreach (search->inputs, name, columns) {
        json_t *fields = json_array();

        if (!json_put(found, name, json_pack("{so}", "fields", fields), err))
            return false;
        json_array_foreach (columns, i, column)
            if (!json_push(fields,
                           json_pack("{sO sO sO* sO*}", "name", json_object_get(column, "name"),
                                     "type", json_object_get(column, "type"), "scale",
                                     json_object_get(column, "scale"), "example",
                                     json_object_get(column, "example")),
                           err))
                return false;
    }
    return policy_declare_inputs(policy, found, err);
}

/* A column is tentative if its only misfits could be the labels of totals or notes. Staging is the
 * judge of such rows, and one that it took for data leaves the column as text. */
static bool give_up_types(struct search *search, const json_t *findings, bool *has_changed,
                          struct error *err)
{
    const struct exports *exports = search->exports;
    json_t *finding;
    size_t i;

    for (const struct export_file *file = exports->files; file < exports->files + exports->count;
         file++) {
        json_array_foreach (findings, i, finding) {
            json_t *column = find_column(json_object_get(search->inputs, file->input),
                                         json_get_text(finding, "column"));

            if (!json_text_is(json_object_get(finding, "file"), export_name(file).text) ||
                !json_get_bool(column, "is_tentative") || has_type(column, "string"))
                continue;
            *has_changed = true;
            if (!stage_notice(json_object_get(search->notices, file->input), file, err,
                              "%s is left as text, since line %lld has no %s. If that stands for "
                              "no value, set the column's `missingValues`.",
                              json_get_text(column, "name"),
                              (long long)json_get_int(finding, "row"),
                              json_get_text(column, "type")) ||
                !leave_as_text(column, err))
                return false;
        }
    }
    return true;
}

static bool has_item(const json_t *list, const json_t *item)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), item))
            return true;
    return false;
}

static bool add_notices(const struct search *search, const struct policy *policy,
                        struct staging *out, struct error *err)
{
    json_t *notice;
    size_t n;

    for (size_t i = 0; i < out->count; i++)
        json_array_foreach (json_object_get(search->notices, policy->inputs[i].name), n, notice)
            if (!has_item(out->inputs[i].notices, notice) &&
                !json_push(out->inputs[i].notices, json_incref(notice), err))
                return false;
    return true;
}

bool stage_found(const struct inspector *inspector, struct policy *policy, struct exports *exports,
                 bool with_csv, struct staging *out, struct error *err)
{
    AUTO(search_free) struct search search = {inspector, exports, json_object(), json_object()};

    out->findings = json_array();
    for (size_t i = 0; i < exports->count; i++)
        if (!describe(&search, policy, &exports->files[i], out->findings, err))
            return false;
    if (!stage_check_findings(out->findings, err))
        return false;
    for (bool again = true; again;) {
        staging_free(out);
        if (!declare(&search, policy, err))
            return false;
        if (stage_declared(inspector, policy, exports, with_csv, out, err))
            return add_notices(&search, policy, out, err);
        again = false;
        if (err->kind == ERROR_BAD_INPUT && !give_up_types(&search, out->findings, &again, err))
            return false;
    }
    return false;
}
