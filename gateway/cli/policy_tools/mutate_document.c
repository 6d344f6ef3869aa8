/* Damage to a JSON or XML file, at the paths that SQL rules see. */
#include "cli/policy_tools/bench.h"
#include "common/base/io.h"
#include "common/wire/pack.h"

/* Paths that differ only in their positions have one shape, and this many stand for the rest. */
enum { PATHS_PER_SHAPE = 2, MAX_PATH = 2048 };

struct target {
    struct bench *bench;
    const char *file;
    bool is_xml;
    json_t *shapes; /* {shape: [path...]} */
    struct error *err;
};

/* A place in the document. */
struct spot {
    const char *path, *shape;
};

/* With a NULL `what`, the edit changes nothing and serves as the control. */
static bool try_edit(const struct target *target, struct spot spot, const char *action,
                     struct slice value, const char *what)
{
    AUTO_JSON json_t *args =
        json_pack("{ss ss ss ss%}", "file", target->file, "path", spot.path, "action", action,
                  "value", (const char *)value.ptr, value.len);
    struct order order = {"schema", "edit", NAMES(CHECK_SCHEMA), target->bench->case_run->policy,
                          .args = args};
    AUTO_UNMAP struct slice edited = {0};

    if (!bench_call(target->bench, order, "edited", &edited, target->err))
        return false;
    if (!edited.len)
        return true;
    return what ? bench_try(target->bench, (struct damage){target->file, spot.shape, what}, &edited,
                            target->err)
                : bench_control(target->bench, target->file, edited, target->err);
}

static bool damage_value(const struct target *target, struct spot spot, struct slice text)
{
    const struct bench *bench = target->bench;

    for (const struct alteration *alteration = alterations; alteration->what; alteration++) {
        AUTO_BUFFER struct buffer altered = buffer_new(GIB);

        alteration->apply(text, &altered);
        if (altered.len && !try_edit(target, spot, "set", buffer_slice(&altered), alteration->what))
            return false;
    }
    for (size_t i = 0; i < bench->leak_count && !looks_like_number(text); i++) {
        AUTO_BUFFER struct buffer longer = buffer_new(GIB);

        buffer_printf(&longer, "%.*s %s", SLICE_ARGS(text), bench->leaks[i].text);
        if (!try_edit(target, spot, "set", buffer_slice(&longer), bench->leaks[i].damage))
            return false;
    }
    return true;
}

static void add_shape(const struct target *target, struct slice path, struct buffer *out)
{
    struct slice step, name;
    uint64_t position;

    for (slice_strip_prefix(&path, SLICE("/")); path.len;) {
        slice_split(&path, '/', &step);
        name = slice_to_u64(step, &position) ? SLICE("*") : step;
        if (target->is_xml)
            slice_split(&step, '[', &name);
        buffer_printf(out, "/%.*s", SLICE_ARGS(name));
    }
}

/* `value` is NULL for something that holds other values. */
static bool damage_path(const struct target *target, struct slice path, const struct slice *value)
{
    AUTO_BUFFER struct buffer shape = buffer_new(MAX_PATH);
    char text[MAX_PATH];

    add_shape(target, path, &shape);
    struct spot spot = {text, shape.len ? buffer_text(&shape) : "/"};
    bool is_first = !json_object_size(target->shapes);

    if (!json_object_get(target->shapes, spot.shape) &&
        !json_put(target->shapes, spot.shape, json_array(), target->err))
        return false;
    json_t *tried = json_object_get(target->shapes, spot.shape);

    if (!slice_to_text(path, text, sizeof text) || json_array_has_text(tried, text) ||
        json_array_size(tried) == PATHS_PER_SHAPE)
        return true;
    if (!json_push(tried, json_string(text), target->err) ||
        (is_first && value && !try_edit(target, spot, "set", *value, NULL)))
        return false;
    return try_edit(target, spot, "drop", SLICE(""), "drop it") &&
           try_edit(target, spot, "repeat", SLICE(""), "repeat it") &&
           (value ? damage_value(target, spot, *value)
                  : try_edit(target, spot, "add", SLICE("uninvited"), "add something to it"));
}

static bool damage_row(const struct target *target, const struct cell *cells)
{
    struct slice path = cells[0].text;
    struct slice value = cells[1].kind == CELL_TEXT ? cells[1].text : SLICE("null");

    if (slice_find(value, SLICE("\0")) == SLICE_NOWHERE && !damage_path(target, path, &value))
        return false;
    while (path.len--)
        if (path.ptr[path.len] == '/' && !damage_path(target, path, NULL))
            return false;
    return true;
}

bool mutate_document(struct bench *bench, const struct output *output, const char *file,
                     struct error *err)
{
    struct order order = {"schema", "validate", NAMES(CHECK_SCHEMA),
                          .policy = bench->case_run->policy};
    AUTO_UNMAP struct slice documents = {0};
    AUTO_JSON json_t *shapes = json_object();
    struct target target = {bench, file, output->kind == OUTPUT_XML, shapes, err};
    struct pack_entry entry;
    struct cell cells[2];
    struct rows rows;
    uint64_t line;

    if (!bench_call(bench, order, "documents", &documents, err))
        return false;
    if (!pack_find(documents, slice_text(file), &entry))
        return fail(err, "the schema worker left out a document");
    if (!rows_open(entry.bytes, output_columns(output)->kinds, &rows, err))
        return false;
    while (rows_next(&rows, &line, cells))
        if (!damage_row(&target, cells))
            return false;
    return rows_finished(&rows, err) && damage_path(&target, SLICE(""), NULL);
}
