/* What staging tells people, and about which file. */
#include <stdarg.h>
#include <stdio.h>

#include "common/policy/settings.h"
#include "inspection/stage_parts.h"

const char *const stage_checks[] = {CHECK_INPUT, NULL};

/* Gives each choice as one would type it, in `set`. */
static bool spell_choices(json_t *finding, const struct export_file *file, struct error *err)
{
    char prefix[sizeof(struct export_name) + 1];
    json_t *choice;
    size_t i;

    snprintf(prefix, sizeof prefix, "%s:", export_name(file).text);
    json_array_foreach (json_object_get(finding, "choices"), i, choice)
        if (!json_put(choice, "set", json_array(), err) ||
            !assignments_spell(prefix, json_get_text(choice, "field"), json_get_text(choice, "key"),
                               json_object_get(choice, "value"), json_object_get(choice, "set"),
                               err))
            return false;
    return true;
}

static bool label(json_t *item, const struct export_file *file, struct error *err)
{
    return json_put(item, "file", json_string(export_name(file).text), err) &&
           spell_choices(item, file, err);
}

static bool label_all(const json_t *items, const struct export_file *file, json_t *out,
                      struct error *err)
{
    json_t *item;
    size_t i;

    json_array_foreach (items, i, item)
        if (!label(item, file, err) || !json_push(out, json_incref(item), err))
            return false;
    return true;
}

bool stage_take_reply(const struct reply *reply, const struct export_file *file, json_t *findings,
                      json_t *notices, struct error *err)
{
    return label_all(reply->findings, file, findings, err) &&
           label_all(reply->notices, file, notices, err);
}

bool stage_notice(json_t *notices, const struct export_file *file, struct error *err,
                  const char *format, ...)
{
    char text[REPLY_MAX_TEXT];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    return json_push(notices,
                     json_pack("{ss so}", "file", export_name(file).text, "message",
                               json_visible(slice_text(text), sizeof text)),
                     err);
}

bool stage_check_findings(const json_t *findings, struct error *err)
{
    return json_array_size(findings) == 0 ||
           fail_as(err, ERROR_BAD_INPUT, "the input %s cannot be read as the policy declares it",
                   json_get_text(json_array_get(findings, 0), "file"));
}

/* A value that may be a cell's stands in double quotes, as in the workers' notices. */
bool stage_note_settings(const struct export_file *file, json_t *notices, struct error *err)
{
    AUTO_JSON json_t *texts = json_array();
    json_t *text;
    size_t i;

    if (!settings_spell("", file->settings, texts, err))
        return false;
    json_array_foreach (texts, i, text) {
        struct slice value = slice_text(json_string_value(text)), key;

        slice_split(&value, '=', &key);
        const char *mark = slice_ends_with(key, SLICE("Rows")) ||
                                   slice_ends_with(key, SLICE("Values")) ||
                                   slice_find(value, SLICE("=")) != SLICE_NOWHERE
                               ? "\""
                               : "";

        if (!slice_ends_with(key, SLICE(".example")) &&
            !stage_notice(notices, file, err, "A reader of the file set %.*s to %s%.*s%s",
                          SLICE_ARGS(key), mark, SLICE_ARGS(value), mark))
            return false;
    }
    return true;
}
