/* Settings as people type them, on a command line or in a form. */
#include "common/policy/parse.h"
#include "common/policy/settings.h"

/* A row is named by a text in it, or by its line. */
static const struct {
    const char *typed, *key;
} line_keys[] = {{"skipLine", "skipRows"}, {"keepLine", "keepRows"}};

static bool read_number(const char *key, const char *text, json_t **out, struct error *err)
{
    uint64_t number;

    if (!slice_to_u64(slice_text(text), &number) || number == 0 || number > INT64_MAX)
        return fail_as(err, ERROR_INVALID, "%s takes a number, from 1%s", key,
                       strcmp(key, "header") == 0 ? ", or false" : "");
    *out = json_integer((json_int_t)number);
    return true;
}

static bool read_value(const char *key, const char *text, json_t **out, struct error *err)
{
    bool is_header = strcmp(key, "header") == 0;
    json_t *value = NULL;

    for (size_t i = 0; i < COUNT(line_keys); i++)
        if (strcmp(key, line_keys[i].typed) == 0)
            return read_number(key, text, &value, err) &&
                   (*out = json_pack("{s[{so}]}", line_keys[i].key, "line", value));
    if (is_header && names_find(NAMES("true", "false"), text) >= 0)
        value = json_boolean(text[0] == 't');
    else if (!is_header && strcmp(key, "column") != 0)
        value = json_string(text);
    else if (!read_number(key, text, &value, err))
        return false;
    return (*out = json_pack("{so}", key, value)) ||
           fail_as(err, ERROR_INVALID, "a setting must be text in UTF-8");
}

static const char *key_at_end(struct slice *target)
{
    for (const char *const *key = setting_field_keys; *key; key++) {
        struct slice field = *target;

        if (slice_strip_suffix(&field, slice_text(*key)) &&
            slice_strip_suffix(&field, SLICE(".")) && field.len) {
            *target = field;
            return *key;
        }
    }
    return NULL;
}

/* A field's name may hold "." or "=", so this goes by the first known key that "=" follows. */
bool setting_parse(const char *text, json_t **out, struct error *err)
{
    for (const char *sign = strchr(text, '='); sign; sign = strchr(sign + 1, '=')) {
        struct slice target = slice_of(text, (size_t)(sign - text));
        const char *key = key_at_end(&target);
        AUTO_FREE char *name = strndup(text, target.len);
        json_t *given = NULL;

        if (!name)
            return fail_memory(err);
        if (key)
            return read_value(key, sign + 1, &given, err) &&
                   ((*out = json_pack("{s{so}}", "fields", name, given)) ||
                    fail_as(err, ERROR_INVALID, "a setting must be text in UTF-8"));
        if (names_find(setting_file_keys, name) >= 0 ||
            names_find(NAMES("skipLine", "keepLine"), name) >= 0)
            return read_value(name, sign + 1, out, err);
    }
    return fail_as(err, ERROR_INVALID,
                   "\"%.200s\" is no setting. Write KEY=VALUE with one of %s, skipLine, keepLine; "
                   "or FIELD.KEY=VALUE with one of %s",
                   text, names_join(setting_file_keys).text, names_join(setting_field_keys).text);
}

bool assignment_parse(const char *text, struct assignment *out, struct error *err)
{
    struct slice rest = slice_text(text), place, name;
    uint64_t file = 0;
    bool has_input = slice_split(&rest, ':', &place), has_file = slice_split(&place, '#', &name);

    if (!has_input || !slice_to_text(name, out->input, sizeof out->input) ||
        !name_is_valid(out->input) || (has_file && (!slice_to_u64(place, &file) || !file)))
        return fail_as(err, ERROR_INVALID,
                       "a setting starts with its input, as in ledger:encoding=Windows-1252, or "
                       "with one file of it, as in ledger#2:amount.decimalChar=,");
    out->file = file;
    return setting_parse(strchr(text, ':') + 1, &out->settings, err);
}

static json_t *spell(const char *prefix, const char *field, const char *key, const json_t *value)
{
    AUTO_FREE char *plain = NULL;

    for (size_t i = 0; i < COUNT(line_keys); i++) {
        if (json_is_object(value) && strcmp(key, line_keys[i].key) == 0) {
            key = line_keys[i].typed;
            value = json_object_get(value, "line");
        }
    }
    const char *text = json_string_value(value);

    if (!text && !(text = plain = json_dumps(value, JSON_ENCODE_ANY)))
        return NULL;
    return json_sprintf("%s%s%s%s=%s", prefix, field ? field : "", field ? "." : "", key, text);
}

bool assignments_spell(const char *prefix, const char *field, const char *key, json_t *value,
                       json_t *texts, struct error *err)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_push(texts, spell(prefix, field, key, json_array_get(value, i)), err))
            return false;
    return json_is_array(value) || json_push(texts, spell(prefix, field, key, value), err);
}

bool settings_spell(const char *prefix, json_t *settings, json_t *texts, struct error *err)
{
    const char *key, *name;
    json_t *value, *given;

    json_object_foreach (settings, key, value)
        if (strcmp(key, "fields") != 0 && !assignments_spell(prefix, NULL, key, value, texts, err))
            return false;
    json_object_foreach (json_object_get(settings, "fields"), name, given)
        json_object_foreach (given, key, value)
            if (!assignments_spell(prefix, name, key, value, texts, err))
                return false;
    return true;
}
