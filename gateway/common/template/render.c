#include <ctype.h>

#include "common/template/steps.h"

struct rendering {
    const struct templates *templates;
    const struct template_stream *stream; /* or NULL */
    struct buffer *out;
    struct error *err;
};

/* The value of one open section or partial, and those around it. */
struct scope {
    const json_t *value;
    const struct scope *outer;
    unsigned depth;
};

static bool run(const struct rendering *rendering, const struct step *step, const struct step *end,
                const struct scope *outer, const json_t *value);

static const json_t *member(const json_t *object, struct slice key)
{
    return json_object_getn(object, (const char *)key.ptr, key.len);
}

static const json_t *look_up(const struct scope *scope, struct slice path)
{
    const json_t *value = NULL;
    struct slice key;

    if (slice_is(path, "."))
        return scope->value;
    slice_split(&path, '.', &key);
    for (; scope && !value; scope = scope->outer)
        value = member(scope->value, key);
    while (path.len) {
        slice_split(&path, '.', &key);
        value = member(value, key);
    }
    return value;
}

static bool is_true(const json_t *value)
{
    return json_is_object(value) || json_is_true(value) || json_array_size(value) ||
           json_string_length(value) || json_number_value(value) != 0;
}

static void add_html(struct buffer *out, struct slice text)
{
    static const char *const entities[UINT8_MAX + 1] = {
        ['\0'] = "&#xFFFD;", ['&'] = "&amp;",  ['<'] = "&lt;",
        ['>'] = "&gt;",      ['"'] = "&quot;", ['\''] = "&#39;",
    };

    while (text.len) {
        size_t plain = 0;

        while (plain < text.len && !entities[text.ptr[plain]])
            plain++;
        buffer_add(out, slice_head(text, plain));
        if (plain < text.len)
            buffer_add_text(out, entities[text.ptr[plain]]);
        text = slice_skip(text, plain + 1);
    }
}

static void add_url_part(struct buffer *out, struct slice text)
{
    for (size_t i = 0; i < text.len; i++) {
        uint8_t byte = text.ptr[i];

        if (isascii(byte) && (isalnum(byte) || (byte && strchr("-._~", byte))))
            buffer_add_byte(out, byte);
        else
            buffer_printf(out, "%%%02X", byte);
    }
}

static void add_value(struct buffer *out, const json_t *value,
                      void (*escape)(struct buffer *, struct slice))
{
    if (json_is_string(value))
        escape(out, slice_of(json_string_value(value), json_string_length(value)));
    else if (json_is_integer(value))
        buffer_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_boolean(value))
        buffer_add_text(out, json_is_true(value) ? "true" : "false");
}

static bool run_stream(const struct rendering *rendering, const struct step *section,
                       const struct scope *scope)
{
    const struct template_stream *stream = rendering->stream;
    const json_t *item;

    while (stream->next(stream->state, rendering->out, &item, rendering->err)) {
        if (!item)
            return true;
        if (!run(rendering, section + 1, section->end, scope, item))
            return false;
    }
    return false;
}

static bool run_section(const struct rendering *rendering, const struct step *section,
                        const struct scope *scope)
{
    const json_t *value = look_up(scope, section->text);

    if (section->kind == STEP_INVERTED)
        return is_true(value) || run(rendering, section + 1, section->end, scope, scope->value);
    if (rendering->stream && value == rendering->stream->placeholder)
        return run_stream(rendering, section, scope);
    if (!json_is_array(value))
        return !is_true(value) || run(rendering, section + 1, section->end, scope, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!run(rendering, section + 1, section->end, scope, json_array_get(value, i)))
            return false;
    return true;
}

static bool run_template(const struct rendering *rendering, struct slice name,
                         const struct scope *scope)
{
    const struct compiled *found = template_find(rendering->templates, name);

    if (!found)
        return fail(rendering->err, "there is no template \"%.*s\"", SLICE_ARGS(name));
    return run(rendering, found->steps, found->end, scope, scope->value);
}

static bool run_step(const struct rendering *rendering, const struct step *step,
                     const struct scope *scope)
{
    switch (step->kind) {
    case STEP_TEXT:
        buffer_add(rendering->out, step->text);
        return true;
    case STEP_VALUE:
    case STEP_URL_VALUE:
        add_value(rendering->out, look_up(scope, step->text),
                  step->kind == STEP_VALUE ? add_html : add_url_part);
        return true;
    case STEP_SECTION:
    case STEP_INVERTED:
        return run_section(rendering, step, scope);
    case STEP_PARTIAL:
        return run_template(rendering, step->text, scope);
    case STEP_NAMED_PARTIAL:
        return run_template(rendering, slice_text(json_string_value(look_up(scope, step->text))),
                            scope);
    default:
        return true;
    }
}

static bool run(const struct rendering *rendering, const struct step *step, const struct step *end,
                const struct scope *outer, const json_t *value)
{
    struct scope scope = {value, outer, outer->depth + 1};

    if (scope.depth > TEMPLATE_MAX_DEPTH)
        return fail(rendering->err, "templates are nested more than %d deep", TEMPLATE_MAX_DEPTH);
    for (; step < end; step = (step->end ? step->end : step) + 1)
        if (!run_step(rendering, step, &scope))
            return false;
    return true;
}

bool template_render_stream(const struct templates *templates, const char *name,
                            const json_t *values, const struct template_stream *stream,
                            struct buffer *out, struct error *err)
{
    struct rendering rendering = {templates, stream, out, err};

    return run_template(&rendering, slice_text(name), &(struct scope){.value = values}) &&
           buffer_ok(out, err);
}

bool template_render(const struct templates *templates, const char *name, const json_t *values,
                     struct buffer *out, struct error *err)
{
    return template_render_stream(templates, name, values, NULL, out, err);
}
