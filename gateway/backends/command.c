/* The gateway's side of a pull through an operator's program (state/node/program.h). */
#include "backends/type.h"
#include "state/node/program.h"

#define PLACEHOLDER "{ref}"

static const struct setting settings[] = {
    {"stop", .kind = SETTING_LIST},
    {"collect", SETTING_LIST, .is_required = true},
    {"dispose", .kind = SETTING_LIST},
    PROGRAM_SETTINGS,
    {0},
};

static bool check_argv(struct node node, struct error *err)
{
    const char *program = json_string_value(json_array_get(node.value, 0));
    bool has_placeholder = false;

    for (size_t i = 1; i < json_array_size(node.value); i++)
        has_placeholder |=
            strstr(json_string_value(json_array_get(node.value, i)), PLACEHOLDER) != NULL;
    return !node.value || (program && program[0] == '/' && has_placeholder) ||
           node_fail(node, err,
                     "%s must be a program's absolute path and its arguments, one of which "
                     "holds " PLACEHOLDER,
                     node.key);
}

static bool check(const struct config *config, struct node node, json_t *values, struct error *err)
{
    return program_check(config, node, values, err) && check_argv(node_get(node, "stop"), err) &&
           check_argv(node_get(node, "collect"), err) && check_argv(node_get(node, "dispose"), err);
}

static json_t *fill_in(const json_t *argument, const char *ref)
{
    AUTO_BUFFER struct buffer text = buffer_new(64 * KIB);
    struct slice rest = slice_text(json_string_value(argument));

    for (size_t at; (at = slice_find(rest, SLICE(PLACEHOLDER))) != SLICE_NOWHERE;) {
        buffer_add(&text, slice_head(rest, at));
        buffer_add_text(&text, ref);
        rest = slice_skip(rest, at + strlen(PLACEHOLDER));
    }
    buffer_add(&text, rest);
    return text.failed ? NULL : json_string(buffer_text(&text));
}

/* With `out`, the program's output is the tar to unpack. */
static bool run(struct pull *pull, const char *step, struct snapshot *out, struct error *err)
{
    const json_t *written = json_object_get(pull->settings, step);
    AUTO_CLOSE int errors = -1;

    if (!written)
        return true;
    if (!program_open_log(pull->settings, &errors, err))
        return false;
    json_t *argv = json_array();
    struct order order = {"invoker", "invoke",
                          .writes = errors >= 0 ? FILES({"stderr", errors}) : NULL};

    if (!json_put(pull->settings, "argv", argv, err))
        return false;
    for (size_t i = 0; i < json_array_size(written); i++)
        if (!json_push(argv, fill_in(json_array_get(written, i), pull->ref), err))
            return false;
    return out ? pull_tar(pull, order, out, err) : pull_call(pull, order, NULL, err);
}

static bool stop(struct pull *pull, struct error *err)
{
    return run(pull, "stop", NULL, err) &&
           (pull->instance->code || pull_record_producer(pull, false, false, NULL, err));
}

static bool collect(struct pull *pull, struct snapshot *out, struct error *err)
{
    return run(pull, "collect", out, err);
}

static bool dispose(struct pull *pull, struct error *err)
{
    return run(pull, "dispose", NULL, err);
}

const struct pull_type command_type = {"command", settings, false, check, stop, collect, dispose};
