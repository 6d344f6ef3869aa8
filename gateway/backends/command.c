/* The gateway's side of a pull through an operator's program (invoker/invoke.h). */
#include <fcntl.h>

#include "backends/type.h"
#include "common/base/path.h"

#define PLACEHOLDER "{ref}"

static const struct setting settings[] = {
    {"stop", .kind = SETTING_LIST},
    {"collect", SETTING_LIST, .is_required = true},
    {"dispose", .kind = SETTING_LIST},
    {"readable", .kind = SETTING_LIST},
    {"environment", .kind = SETTING_VARIABLES},
    {"secrets", .kind = SETTING_FILES},
    {"secretFiles", .kind = SETTING_FILES},
    {"stderrFile", .kind = SETTING_PATH},
    {0},
};

/* What every program sees of the host, beside the files that come with its network. */
static const char *const system_paths[] = {
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/passwd",
    "/etc/group",
    "/etc/ssl/certs",
    NULL,
};

static bool add_visible(const struct config *config, struct node node, const char *path,
                        json_t *visible, struct error *err)
{
    AUTO_FREE char *real = realpath(path, NULL);

    if (path[0] != '/' || strstr(path, "/.."))
        return node_fail(node, err, "%s must be an absolute path, with no \"..\"", path);
    if (real && (path_holds(real, config->state) || path_holds(config->state, real)))
        return node_fail(node, err,
                         "the command would see the state folder through %s. Keep the two apart",
                         path);
    return json_push(visible, json_string(path), err);
}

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
    struct node readable = node_get(node, "readable");
    json_t *visible = json_array();

    if (!json_put(values, "visible", visible, err))
        return false;
    for (const char *const *path = system_paths; *path; path++)
        if (!add_visible(config, node, *path, visible, err))
            return false;
    for (size_t i = 0; i < json_array_size(readable.value); i++)
        if (!add_visible(config, node_at(readable, i),
                         json_string_value(json_array_get(readable.value, i)), visible, err))
            return false;
    return check_argv(node_get(node, "stop"), err) && check_argv(node_get(node, "collect"), err) &&
           check_argv(node_get(node, "dispose"), err);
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
    const char *log = json_get_text(pull->settings, "stderrFile");
    AUTO_CLOSE int errors = -1;

    if (!written)
        return true;
    if (log && (errors = open(log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600)) < 0)
        return fail_errno(err, "open the backend's stderrFile");
    json_t *argv = json_array();
    struct order order = {"invoker", "invoke", .writes = log ? FILES({"stderr", errors}) : NULL};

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
