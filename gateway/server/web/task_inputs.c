#include "server/web/task_inputs.h"

#include <stdio.h>

#include "common/policy/settings.h"
#include "server/web/display.h"
#include "server/web/page.h"

static const char *after(const char *field, const char *prefix)
{
    return strncmp(field, prefix, strlen(prefix)) == 0 ? field + strlen(prefix) : NULL;
}

static const char *after_dot(const char *text)
{
    const char *dot = text ? strchr(text, '.') : NULL;

    return dot ? dot + 1 : NULL;
}

static const char *slot_field(const struct exchange *exchange, const char *prefix, const char *slot)
{
    AUTO_JSON json_t *field = json_sprintf("%s%s", prefix, slot);

    return field ? page_field(exchange, json_string_value(field)) : "";
}

static const char *name_of(const struct exchange *exchange, const char *slot)
{
    const char *name = slot_field(exchange, "name.", slot);

    return name[0] ? name : slot;
}

static bool read_files(const struct exchange *exchange, struct exports *out, struct error *err)
{
    struct export_file *file;
    const char *field;
    json_t *value;

    json_object_foreach (exchange->json, field, value) {
        const char *slot = after(field, "input.");

        if (!(slot || (slot = after_dot(after(field, "more.")))) || !json_string_length(value))
            continue;
        if (!exports_add(out, name_of(exchange, slot), &file, err))
            return false;
        file->source = json_string_value(value);
    }
    return true;
}

/* A setting goes by its upload, so that it is dropped when another file takes that one's place. */
static bool give(struct exports *exports, struct slice upload, const char *setting,
                 struct error *err)
{
    for (size_t i = 0; i < exports->count; i++) {
        AUTO_JSON json_t *text =
            json_sprintf("%s:%s", export_name(&exports->files[i]).text, setting);

        if (slice_is(upload, exports->files[i].source))
            return (text || fail_memory(err)) && exports_set(exports, json_string_value(text), err);
    }
    return true;
}

static bool read_kept(struct exports *exports, const char *field, const char *value,
                      struct error *err)
{
    const char *upload = after_dot(after(field, "set."));

    return !upload || give(exports, slice_text(upload), value, err);
}

static bool read_new(struct exports *exports, const char *field, const char *value,
                     struct error *err)
{
    struct slice key = slice_text(after(field, "put.")), upload;

    if (after(field, "raw."))
        return give(exports, slice_text(after(field, "raw.")), value, err);
    if (!slice_split(&key, '.', &upload))
        return true;
    AUTO_JSON json_t *setting = json_sprintf("%.*s=%s", SLICE_ARGS(key), value);

    return (setting || fail_memory(err)) && give(exports, upload, json_string_value(setting), err);
}

static bool read_choice(struct exports *exports, const char *field, const char *value,
                        struct error *err)
{
    struct slice rest = slice_text(after(field, "choice.") ? value : ""), line;

    while (rest.len) {
        slice_split(&rest, '\n', &line);
        slice_strip_suffix(&line, SLICE("\r"));
        AUTO_FREE char *text = strndup((const char *)line.ptr, line.len);

        if (!(text || fail_memory(err)) || !exports_set(exports, text, err))
            return false;
    }
    return true;
}

bool task_inputs_read(const struct exchange *exchange, struct exports *out, struct error *err)
{
    static bool (*const readers[])(struct exports *, const char *, const char *,
                                   struct error *) = {read_kept, read_new, read_choice};
    const char *field;
    json_t *value;

    if (!read_files(exchange, out, err))
        return false;
    for (size_t i = 0; i < COUNT(readers); i++)
        json_object_foreach (exchange->json, field, value)
            if (json_string_length(value) && !readers[i](out, field, json_string_value(value), err))
                return false;
    return true;
}

bool task_inputs_offer(json_t *findings, struct error *err)
{
    json_t *finding, *choice, *setting;
    size_t i, j, k;

    json_array_foreach (findings, i, finding) {
        json_array_foreach (json_object_get(finding, "choices"), j, choice) {
            AUTO_BUFFER struct buffer lines = buffer_new(MIB);

            json_array_foreach (json_object_get(choice, "set"), k, setting)
                buffer_printf(&lines, "%s\n", json_string_value(setting));
            if (!json_put(choice, "lines", json_string(buffer_text(&lines)), err) ||
                !json_put(choice, "number", json_integer((json_int_t)i), err))
                return false;
        }
    }
    return true;
}

static json_t *find(const json_t *list, const char *key, const char *text)
{
    json_t *item;
    size_t i;

    json_array_foreach (list, i, item)
        if (json_text_is(json_object_get(item, key), text))
            return item;
    return NULL;
}

static json_t *show_cells(const json_t *cells, const json_t *sums)
{
    json_t *row = json_array();

    for (size_t i = 0; i < json_array_size(cells); i++)
        if (json_array_append_new(row, json_pack("{sO sb}", "text", json_array_get(cells, i),
                                                 "is_amount",
                                                 json_is_string(json_array_get(sums, i)))) != 0)
            json_release(&row);
    return json_pack("{so}", "cells", row);
}

static json_t *show_table(const json_t *table)
{
    const json_t *sums = json_object_get(table, "sums"),
                 *first = json_object_get(table, "first_rows");
    json_t *rows = json_array();
    bool has_sum = false;

    for (size_t i = 0; i < json_array_size(first); i++)
        if (json_array_append_new(rows, show_cells(json_array_get(first, i), sums)) != 0)
            json_release(&rows);
    for (size_t i = 0; i < json_array_size(sums); i++)
        has_sum |= json_is_string(json_array_get(sums, i));
    return json_pack(
        "{so so so* so sb}", "head", show_cells(json_object_get(table, "columns"), sums), "rows",
        rows, "sums", has_sum ? show_cells(sums, sums) : NULL, "count",
        display_count(json_get_int(table, "count")), "is_one", json_get_int(table, "count") == 1);
}

/* Where the columns are shown, each has its example beside it. */
static json_t *show_file(const struct export_file *file, const json_t *uploads, bool shows_columns)
{
    AUTO_JSON json_t *texts = json_array();
    AUTO_JSON json_t *settings = json_array();
    const char *name = json_get_text(find(uploads, "id", file->source), "name");
    struct error err;
    json_t *text;
    size_t i;

    if (!settings_spell("", file->settings, texts, &err))
        return NULL;
    json_array_foreach (texts, i, text)
        if (!(shows_columns && strstr(json_string_value(text), ".example=")) &&
            !json_push(settings, json_pack("{sI sO}", "number", (json_int_t)i, "text", text), &err))
            return NULL;
    return json_pack("{ss ss sI sO}", "id", file->source, "file", name ? name : file->source,
                     "position", (json_int_t)file->number, "settings", settings);
}

/* The fields that a person could place. */
static json_t *read_fields(const struct input *input)
{
    json_t *names = json_array();

    for (size_t i = 0; input && i < input->schema.field_count; i++)
        if (!input->schema.fields[i].compute &&
            json_array_append_new(names, json_string(input->schema.names[i])) != 0)
            json_release(&names);
    return names;
}

struct showing {
    const struct exchange *exchange;
    const json_t *uploads, *preview;
    struct exports chosen;
    json_t *inputs;
};

static bool add_files(const struct showing *showing, const char *name, json_t *slot,
                      struct error *err)
{
    json_t *files = json_object_get(slot, "files"), *upload;
    size_t i;

    for (i = 0; i < showing->chosen.count; i++)
        if (strcmp(showing->chosen.files[i].input, name) == 0 &&
            !json_push(files,
                       show_file(&showing->chosen.files[i], showing->uploads,
                                 json_object_get(slot, "told")),
                       err))
            return false;
    json_array_foreach (showing->uploads, i, upload) {
        const json_t *file = find(files, "id", json_get_text(upload, "id"));

        if (!json_push(json_object_get(slot, "options"),
                       json_pack("{sO sb sb}", "upload", upload, "is_first",
                                 file && file == json_array_get(files, 0), "is_chosen",
                                 file != NULL),
                       err))
            return false;
    }
    for (i = 1; i < json_array_size(files); i++)
        if (!json_push(json_object_get(slot, "further"), json_incref(json_array_get(files, i)),
                       err))
            return false;
    return true;
}

static json_t *notices_of(const json_t *preview, const char *name)
{
    json_t *notices = json_array(), *notice;
    size_t i;

    json_array_foreach (json_object_get(preview, "notices"), i, notice) {
        struct slice file = slice_text(json_get_text(notice, "file")), input;

        slice_split(&file, '#', &input);
        if (slice_is(input, name) && json_array_append(notices, notice) != 0)
            json_release(&notices);
    }
    return notices;
}

/* `input` is NULL under `inputs: any`. */
static bool add_slot(struct showing *showing, const char *key, const char *name,
                     const struct input *input, struct error *err)
{
    const json_t *table = find(json_object_get(showing->preview, "tables"), "name", name);
    json_t *told = find(json_object_get(showing->preview, "agent_sees"), "name", name);
    bool is_optional = !input && json_array_size(showing->inputs) > 0;
    json_t *slot = json_pack("{ss ss sb sb so so so* sO* s[] s[] s[]}", "slot", key, "name", name,
                             "is_declared", input != NULL, "is_optional", is_optional, "fields",
                             read_fields(input), "notes", notices_of(showing->preview, name),
                             "table", table ? show_table(table) : NULL, "told", input ? NULL : told,
                             "files", "further", "options");

    return json_push(showing->inputs, slot, err) && add_files(showing, name, slot, err) &&
           json_put(slot, "first_id", json_string(slot_field(showing->exchange, "input.", key)),
                    err);
}

/* Those that were filled, and one more. */
static bool add_open_slots(struct showing *showing, struct error *err)
{
    bool has_empty = false;

    for (int number = 1; number <= POLICY_MAX_INPUTS; number++) {
        char key[16], name[32];

        snprintf(key, sizeof key, "%d", number);
        snprintf(name, sizeof name, number > 1 ? "data%d" : "data", number);
        const char *given = slot_field(showing->exchange, "name.", key);
        bool is_empty = !slot_field(showing->exchange, "input.", key)[0];

        if (!(is_empty && has_empty) && !add_slot(showing, key, given[0] ? given : name, NULL, err))
            return false;
        has_empty |= is_empty;
    }
    return true;
}

bool task_inputs_show(const struct exchange *exchange, const struct policy *policy,
                      const json_t *uploads, json_t *values, struct error *err)
{
    struct showing showing = {exchange, uploads, json_object_get(values, "preview"),
                              .inputs = json_array()};
    struct error shown_already;
    bool is_added = json_put(values, "inputs", showing.inputs, err);

    if (!task_inputs_read(exchange, &showing.chosen, &shown_already) &&
        shown_already.kind == ERROR_INTERNAL)
        is_added = fail_memory(err);
    for (size_t i = 0; is_added && i < policy->input_count; i++)
        is_added = add_slot(&showing, policy->inputs[i].name, policy->inputs[i].name,
                            &policy->inputs[i], err);
    is_added = is_added && (!policy->takes_any_inputs || add_open_slots(&showing, err));
    exports_free(&showing.chosen);
    return is_added;
}
