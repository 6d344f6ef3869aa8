/* The operation `edit`: a JSON or XML file with one change, for `policy test --mutate`. */
#include "validators/lib/xml/edit.h"
#include "common/base/io.h"
#include "common/base/names.h"
#include "common/policy/policy.h"
#include "common/wire/pack.h"
#include "validators/lib/xml/reader.h"
#include "validators/schema/number.h"
#include "validators/schema/operations.h"
#include "validators/schema/value.h"

struct editor {
    struct slice target;
    enum edit edit;
    struct slice value;
    struct buffer path, *out;
    bool changed;
};

static void add_string(struct slice text, struct buffer *out)
{
    buffer_add_byte(out, '"');
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] < ' ' || text.ptr[i] == '"' || text.ptr[i] == '\\')
            buffer_printf(out, "\\u%04x", text.ptr[i]);
        else
            buffer_add_byte(out, text.ptr[i]);
    buffer_add_byte(out, '"');
}

static void add_key(struct slice key, struct buffer *out)
{
    add_string(key, out);
    buffer_add_byte(out, ':');
}

static bool is_here(struct editor *editor, enum edit edit)
{
    bool here = editor->edit == edit && slice_equal(buffer_slice(&editor->path), editor->target);

    editor->changed |= here;
    return here;
}

/* A new value keeps the old one's type where it can, so that it tests the rules and not `type`. */
static void add_scalar(struct editor *editor, const struct value *value)
{
    struct slice text = is_here(editor, EDIT_SET) ? editor->value : value->text;
    bool is_literal = (text.len && number_length(text) == text.len) || slice_is(text, "true") ||
                      slice_is(text, "false") || slice_is(text, "null");

    if (value->type != VALUE_STRING && is_literal)
        buffer_add(editor->out, text);
    else
        add_string(text, editor->out);
}

static void add_value(struct editor *editor, const struct value *value)
{
    size_t path_len = editor->path.len, index = 0, written = 0;
    bool is_object = value->type == VALUE_OBJECT;

    if (value->type < VALUE_ARRAY) {
        add_scalar(editor, value);
        return;
    }
    buffer_add_byte(editor->out, is_object ? '{' : '[');
    if (is_object && is_here(editor, EDIT_ADD)) {
        add_key(editor->value, editor->out);
        add_string(editor->value, editor->out);
        written++;
    }
    FOR_CHILDREN (child, value) {
        pointer_add_step(value, child, index++, &editor->path);
        int copies =
            is_here(editor, EDIT_DROP) ? 0 : 1 + (!is_object && is_here(editor, EDIT_REPEAT));

        for (; copies; copies--) {
            buffer_add_text(editor->out, written++ ? "," : "");
            if (is_object)
                add_key(child->key, editor->out);
            add_value(editor, child);
        }
        editor->path.len = path_len;
    }
    buffer_add_byte(editor->out, is_object ? '}' : ']');
}

static bool edit_json(struct slice bytes, uint64_t max_depth, struct editor editor,
                      struct error *err)
{
    AUTO_TREE struct tree tree = {0};

    if (!tree_read(bytes, max_depth, UINT32_MAX, &tree, err))
        return false;
    editor.path = buffer_new(GIB);
    add_value(&editor, tree_root(&tree));
    buffer_free(&editor.path);
    if (!editor.changed)
        buffer_clear(editor.out);
    return buffer_ok(editor.out, err);
}

bool schema_edit(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_BUFFER struct buffer edited = buffer_new(SIZE_MAX / 2);
    const char *file, *path, *action, *value;
    struct pack_entry entry;
    struct slice snapshot;
    int fd, edit;

    (void)state;
    if (!policy_from_json(request->policy, &policy, err) ||
        !request_pack(request, "snapshot", &snapshot, err) ||
        !request_file(request, "edited", &fd, err))
        return false;
    if (json_unpack(request->args, "{ss ss ss ss}", "file", &file, "path", &path, "action", &action,
                    "value", &value) != 0 ||
        (edit = names_find(NAMES("set", "drop", "repeat", "add"), action)) < 0 ||
        !pack_find(snapshot, slice_text(file), &entry) || !policy_output(&policy, entry.name))
        return fail(err, "the edit is malformed, or its file is not in the snapshot");
    struct editor editor = {slice_text(path), (enum edit)edit, slice_text(value), .out = &edited};
    uint64_t depth = request->limits.nesting;
    bool is_done = policy_output(&policy, entry.name)->kind == OUTPUT_XML
                       ? xml_read(entry.bytes, &(struct xml_handlers){0}, NULL, depth, err) &&
                             xml_edit(entry.bytes, editor.target, editor.edit, value, &edited, err)
                       : edit_json(entry.bytes, depth, editor, err);

    reply_check(reply, CHECK_SCHEMA, SCHEMA_VERSION);
    return is_done && io_write(fd, buffer_slice(&edited), err);
}
