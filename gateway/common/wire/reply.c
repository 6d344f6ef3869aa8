#include "common/wire/reply.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/names.h"
#include "common/base/utf8.h"

const char *const action_names[] = {"reject", "hold", "warn", NULL};

/* Room for escapes, and for one finding of each rule and action past the cap. */
enum { DECODED_MAX_TEXT = 8 * REPLY_MAX_TEXT, DECODED_MAX_ITEMS = 8 * REPLY_MAX_FINDINGS };

struct reply reply_new(void)
{
    return (struct reply){json_object(), json_array(), json_array(), json_object(), false};
}

void reply_free(struct reply *reply)
{
    json_release(&reply->checks);
    json_release(&reply->findings);
    json_release(&reply->notices);
    json_release(&reply->data);
}

static json_t *visible(struct slice text)
{
    return json_visible(text, REPLY_MAX_TEXT);
}

static json_t *visible_or_null(struct slice text)
{
    return text.len ? visible(text) : json_null();
}

PRINTF(1, 0) static json_t *format_message(const char *format, va_list args)
{
    char text[REPLY_MAX_TEXT + 8];

    vsnprintf(text, sizeof text, format, args);
    return visible(slice_text(text));
}

void reply_check(struct reply *reply, const char *name, const char *version)
{
    reply->failed |= json_object_set_new(reply->checks, name, visible(slice_text(version))) != 0;
}

static bool fold_into_earlier(struct reply *reply, const struct finding *finding, json_int_t count)
{
    for (size_t i = json_array_size(reply->findings); i-- > 0;) {
        json_t *earlier = json_array_get(reply->findings, i);
        json_t *total = json_object_get(earlier, "count");

        if (json_text_is(json_object_get(earlier, "rule"), finding->rule) &&
            json_text_is(json_object_get(earlier, "action"), action_names[finding->action]))
            return json_integer_set(total, json_integer_value(total) + count) == 0;
    }
    return false;
}

void reply_finding(struct reply *reply, const struct finding *finding, const char *format, ...)
{
    json_int_t count = finding->count ? (json_int_t)finding->count : 1;
    va_list args;

    if (json_array_size(reply->findings) >= REPLY_MAX_FINDINGS &&
        fold_into_earlier(reply, finding, count))
        return;
    va_start(args, format);
    json_t *item =
        json_pack("{ss ss so so so sI so sO*}", "rule", finding->rule, "action",
                  action_names[finding->action], "file", visible_or_null(finding->file), "row",
                  finding->row ? json_integer((json_int_t)finding->row) : json_null(), "column",
                  visible_or_null(slice_text(finding->column)), "count", count, "message",
                  format_message(format, args), "choices", finding->choices);
    va_end(args);
    reply->failed |= json_array_append_new(reply->findings, item) != 0;
}

void reply_notice(struct reply *reply, struct slice file, const char *format, ...)
{
    size_t count = json_array_size(reply->notices);
    va_list args;

    if (count > REPLY_MAX_NOTICES)
        return;
    va_start(args, format);
    json_t *item =
        count == REPLY_MAX_NOTICES
            ? json_pack("{sn ss}", "file", "message", "there are more notices than can be listed")
            : json_pack("{so so}", "file", visible_or_null(file), "message",
                        format_message(format, args));
    va_end(args);
    reply->failed |= json_array_append_new(reply->notices, item) != 0;
}

void reply_offer(struct reply *reply, json_t *choices)
{
    size_t count = json_array_size(reply->notices);

    if (choices && count <= REPLY_MAX_NOTICES)
        reply->failed |=
            json_object_set(json_array_get(reply->notices, count - 1), "choices", choices) != 0;
}

void reply_data(struct reply *reply, const char *key, json_t *value)
{
    reply->failed |= json_object_set_new(reply->data, key, value) != 0;
}

bool reply_has(const struct reply *reply, enum action action)
{
    json_t *finding;
    size_t i;

    json_array_foreach (reply->findings, i, finding)
        if (json_text_is(json_object_get(finding, "action"), action_names[action]))
            return true;
    return false;
}

json_t *reply_encode(const struct reply *reply)
{
    if (reply->failed)
        return NULL;
    return json_pack("{sO sO sO sO}", "checks", reply->checks, "findings", reply->findings,
                     "notices", reply->notices, "data", reply->data);
}

json_t *reply_encode_error(const struct error *err)
{
    return json_pack("{so sb}", "error", visible(slice_text(err->text)), "is_outage",
                     err->kind == ERROR_UNAVAILABLE);
}

/* A bounded string that cannot steer a terminal. */
static bool is_line(const json_t *value)
{
    struct slice text = slice_text(json_string_value(value));

    return json_is_string(value) && text.len <= DECODED_MAX_TEXT && utf8_is_plain_line(text);
}

static bool is_line_or_null(const json_t *value)
{
    return json_is_null(value) || is_line(value);
}

/* A setting's value: a line, a whole number, a boolean or {line: N}, or a list of those. */
static bool is_setting(json_t *value)
{
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    json_int_t line;

    for (size_t i = 0; i < count; i++) {
        json_t *item = json_is_array(value) ? json_array_get(value, i) : value;

        if (!is_line(item) && !json_is_integer(item) && !json_is_boolean(item) &&
            json_unpack(item, "{sI !}", "line", &line) != 0)
            return false;
    }
    return count <= DECODED_MAX_ITEMS;
}

static bool are_choices(const json_t *choices)
{
    json_t *choice, *key, *field, *value, *label;
    size_t i;

    json_array_foreach (choices, i, choice)
        if (json_unpack(choice, "{so so so so !}", "key", &key, "field", &field, "value", &value,
                        "label", &label) != 0 ||
            !is_line(key) || !is_line_or_null(field) || !is_setting(value) || !is_line(label))
            return false;
    return json_is_array(choices) && json_array_size(choices) <= REPLY_MAX_CHOICES;
}

static bool is_finding(json_t *item, const char *const *checks)
{
    const char *rule, *action;
    json_t *file, *row, *column, *message, *choices = NULL;
    json_int_t count;

    return json_unpack(item, "{ss ss so so so sI so s?o !}", "rule", &rule, "action", &action,
                       "file", &file, "row", &row, "column", &column, "count", &count, "message",
                       &message, "choices", &choices) == 0 &&
           (!choices || are_choices(choices)) && names_find(checks, rule) >= 0 &&
           names_find(action_names, action) >= 0 && is_line_or_null(file) &&
           (json_is_null(row) || json_integer_value(row) > 0) && is_line_or_null(column) &&
           count > 0 && is_line(message);
}

static bool is_notice(json_t *item)
{
    json_t *file, *message, *choices = NULL;

    return json_unpack(item, "{so so s?o !}", "file", &file, "message", &message, "choices",
                       &choices) == 0 &&
           (!choices || are_choices(choices)) && is_line_or_null(file) && is_line(message);
}

static bool is_list(const json_t *value)
{
    return json_is_array(value) && json_array_size(value) <= DECODED_MAX_ITEMS;
}

static bool is_well_formed(const struct reply *reply, const char *const *checks)
{
    json_t *item;
    size_t i;

    if (!json_is_object(reply->checks) || !is_list(reply->findings) || !is_list(reply->notices) ||
        !json_is_object(reply->data))
        return false;
    json_array_foreach (reply->findings, i, item)
        if (!is_finding(item, checks))
            return false;
    json_array_foreach (reply->notices, i, item)
        if (!is_notice(item))
            return false;
    return true;
}

bool reply_decode(json_t *body, const char *const *checks, struct reply *out, struct error *err)
{
    struct reply reply = {0};
    size_t count = 0;

    if (is_line(json_object_get(body, "error")))
        return fail_as(err, json_get_bool(body, "is_outage") ? ERROR_UNAVAILABLE : ERROR_INTERNAL,
                       "%s", json_get_text(body, "error"));
    if (json_unpack(body, "{so so so so !}", "checks", &reply.checks, "findings", &reply.findings,
                    "notices", &reply.notices, "data", &reply.data) != 0 ||
        !is_well_formed(&reply, checks))
        return fail(err, "its reply is malformed");
    for (; checks[count]; count++)
        if (!is_line(json_object_get(reply.checks, checks[count])))
            return fail(err, "it did not finish the check \"%s\"", checks[count]);
    if (json_object_size(reply.checks) != count)
        return fail(err, "it reports a check that was not asked for");
    *out = (struct reply){json_incref(reply.checks), json_incref(reply.findings),
                          json_incref(reply.notices), json_incref(reply.data), false};
    return true;
}
