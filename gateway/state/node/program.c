#include "state/node/program.h"

#include <fcntl.h>

#include "common/base/path.h"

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

bool program_check(const struct config *config, struct node node, json_t *values, struct error *err)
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
    return true;
}

bool program_open_log(const json_t *settings, int *fd, struct error *err)
{
    const char *path = json_get_text(settings, "stderrFile");

    return !path || (*fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600)) >= 0 ||
           fail_errno(err, "open the command's stderrFile");
}
