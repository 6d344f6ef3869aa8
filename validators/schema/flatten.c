#include "validators/schema/flatten.h"

#include "common/base/json.h"
#include "validators/lib/xml/reader.h"

/* An open element. */
struct level {
    size_t path_len, text_start; /* of the flattener's buffers, before it */
    json_t *seen;                /* how many children of each name it has had, or NULL */
    uint64_t line;
};

struct flattener {
    struct rows_writer rows;
    struct buffer path, text, levels;
};

static struct flattener begin(struct writer *out)
{
    static const uint8_t kinds[] = {CELL_TEXT, CELL_TEXT};

    return (struct flattener){rows_begin(out, slice_of(kinds, sizeof kinds)),
                              buffer_new(FLATTEN_MAX_PATH), buffer_new(SIZE_MAX / 2),
                              buffer_new(GIB)};
}

static struct level *innermost(struct flattener *flat)
{
    return flat->levels.len ? (struct level *)(flat->levels.ptr + flat->levels.len) - 1 : NULL;
}

static void end(struct flattener *flat)
{
    for (; flat->levels.len; flat->levels.len -= sizeof(struct level))
        json_decref(innermost(flat)->seen);
    rows_end(&flat->rows);
    buffer_free(&flat->path);
    buffer_free(&flat->text);
    buffer_free(&flat->levels);
}

static bool add_row(struct flattener *flat, uint64_t line, struct cell value, struct error *err)
{
    if (flat->path.failed)
        return fail_as(err, ERROR_TOO_LARGE,
                       "the names on the way to a value are longer than %d bytes in all",
                       FLATTEN_MAX_PATH);
    rows_add(&flat->rows, line, (struct cell[]){{CELL_TEXT, 0, buffer_slice(&flat->path)}, value});
    return true;
}

static bool add_value(struct flattener *flat, const struct value *value, struct error *err)
{
    size_t path_len = flat->path.len, index = 0;

    if (value->type < VALUE_ARRAY || flat->path.failed)
        return add_row(
            flat, value->line,
            (struct cell){value->type == VALUE_NULL ? CELL_MISSING : CELL_TEXT, 0, value->text},
            err);
    FOR_CHILDREN (child, value) {
        pointer_add_step(value, child, index++, &flat->path);
        if (!add_value(flat, child, err))
            return false;
        flat->path.len = path_len;
    }
    return true;
}

bool flatten_json(const struct value *root, struct writer *out, struct error *err)
{
    AUTO(end) struct flattener flat = begin(out);

    return add_value(&flat, root, err);
}

/* A row beneath the open element. */
static bool add_leaf(struct flattener *flat, const char *prefix, struct slice name,
                     struct slice value, struct error *err)
{
    size_t path_len = flat->path.len;

    buffer_printf(&flat->path, "/%s%.*s", prefix, SLICE_ARGS(name));
    if (!add_row(flat, innermost(flat) ? innermost(flat)->line : 1,
                 (struct cell){CELL_TEXT, 0, value}, err))
        return false;
    flat->path.len = path_len;
    return true;
}

static bool add_step(struct flattener *flat, struct slice name, struct error *err)
{
    struct level *parent = innermost(flat);

    buffer_printf(&flat->path, "/%.*s", SLICE_ARGS(name));
    if (!parent)
        return true;
    if (!parent->seen)
        parent->seen = json_object();
    json_int_t position =
        json_integer_value(json_object_getn(parent->seen, (const char *)name.ptr, name.len)) + 1;

    if (position > 1)
        buffer_printf(&flat->path, "[%" JSON_INTEGER_FORMAT "]", position);
    return json_object_setn_new(parent->seen, (const char *)name.ptr, name.len,
                                json_integer(position)) == 0 ||
           fail_memory(err);
}

static bool on_start(void *context, const struct xml_element *element, struct error *err)
{
    struct flattener *flat = context;
    struct level level = {flat->path.len, flat->text.len, NULL, element->line};

    if (!add_step(flat, element->name.local, err))
        return false;
    buffer_add(&flat->levels, slice_of(&level, sizeof level));
    for (size_t i = 0; i < element->attribute_count; i++)
        if (!add_leaf(flat, "@", element->attributes[i].name.local, element->attributes[i].value,
                      err))
            return false;
    return buffer_ok(&flat->levels, err);
}

static bool on_end(void *context, const struct xml_element *element, struct error *err)
{
    struct flattener *flat = context;
    struct level level = *innermost(flat);
    struct slice text = slice_skip(buffer_slice(&flat->text), level.text_start);
    bool is_layout = level.seen && !slice_trim(text).len;

    (void)element;
    if (!is_layout && !add_row(flat, level.line, (struct cell){CELL_TEXT, 0, text}, err))
        return false;
    json_decref(level.seen);
    flat->levels.len -= sizeof level;
    flat->path.len = level.path_len;
    flat->text.len = level.text_start;
    return true;
}

static bool on_text(void *context, struct slice text, struct error *err)
{
    struct flattener *flat = context;

    buffer_add(&flat->text, text);
    return buffer_ok(&flat->text, err);
}

/* No XSD says anything about these two, so rules at least get to see them. */
static bool on_comment(void *context, struct slice text, struct error *err)
{
    return add_leaf(context, "comment()", SLICE(""), text, err);
}

static bool on_instruction(void *context, struct slice target, struct slice data, struct error *err)
{
    return add_leaf(context, "?", target, data, err);
}

bool flatten_xml(struct slice bytes, uint64_t max_depth, struct writer *out, struct error *err)
{
    static const struct xml_handlers handlers = {on_start,   on_end,         on_text,
                                                 on_comment, on_instruction, NULL};
    AUTO(end) struct flattener flat = begin(out);

    return xml_read(bytes, &handlers, &flat, max_depth, err);
}
