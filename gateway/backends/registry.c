/* The backends that the operator configured, and the orders that may name them. */
#include <ctype.h>

#include "backends/type.h"

enum { REFERENCE_MAX_BYTES = 200, DEFAULT_TRIES = 5, DEFAULT_WAIT_MS = 15 * MINUTE_MS };

static const struct pull_type *const types[] = {&docker_type,    &kubernetes_type, &s3_type,
                                                &directory_type, &ext4_type,       &command_type};

static const struct setting common_settings[] = {
    {"type", SETTING_TEXT, .is_required = true},
    {"timeout", SETTING_DURATION, .fallback = "10m"},
    {"tries", .kind = SETTING_COUNT},
    {"keep", .kind = SETTING_BOOL},
    {0},
};

static struct node backend_node(const struct config *config, const char *backend)
{
    return node_get(config_section(config, "backends"), backend);
}

bool pull_type_of(const struct config *config, const char *backend, const struct pull_type **out,
                  struct error *err)
{
    struct node node = backend_node(config, backend), type = node_get(node, "type");
    const char *names[COUNT(types) + 1] = {0};
    unsigned choice = 0;

    *out = &upload_type;
    if (strcmp(backend, UPLOAD_BACKEND) == 0)
        return true;
    if (!node.value)
        return fail_as(err, ERROR_NOT_FOUND, "the operator has configured no backend \"%s\"",
                       backend);
    for (size_t i = 0; i < COUNT(types); i++)
        names[i] = types[i]->name;
    if (!node_mapping(node, NULL, err) || !node_require(type, err) ||
        !node_choice(type, names, &choice, err))
        return false;
    *out = types[choice];
    return true;
}

bool pull_settings(const struct config *config, const char *backend, const struct pull_type *type,
                   json_t **out, struct error *err)
{
    const struct setting *const tables[] = {common_settings, type->settings, NULL};
    struct node node = backend_node(config, backend);

    if (type == &upload_type)
        return (*out = json_object()) || fail_memory(err);
    return settings_read(config, node, tables, out, err) &&
           (!type->check || type->check(config, node, *out, err));
}

bool pull_list_files(const struct config *config, json_t *files, struct error *err)
{
    struct node section = config_section(config, "backends");
    const char *name;
    json_t *unread;

    if (!node_mapping(section, NULL, err))
        return false;
    json_object_foreach (section.value, name, unread) {
        AUTO_JSON json_t *settings = NULL;
        const struct pull_type *type;

        if (!name_is_valid(name))
            return node_fail(node_get(section, name), err, "a backend's name must be " NAME_RULE);
        if (strcmp(name, UPLOAD_BACKEND) == 0)
            return node_fail(node_get(section, name), err,
                             "\"upload\" is built in. Take it out here, and list it in a profile");
        if (!pull_type_of(config, name, &type, err) ||
            !pull_settings(config, name, type, &settings, err))
            return false;
        json_t *more = json_object_get(settings, "files");

        if (more && json_array_extend(files, more) != 0)
            return fail_memory(err);
    }
    return true;
}

bool pull_check_config(const struct config *config, struct error *err)
{
    AUTO_JSON json_t *files = json_array();

    return pull_list_files(config, files, err);
}

/* The keys were checked at the start. No credential is read for this. */
struct patience pull_patience(const struct assignment *job)
{
    const char *backend = json_get_text(json_object_get(job->source, "pull"), "backend");
    struct node node = backend_node(&job->gateway->config, backend);
    uint64_t tries = DEFAULT_TRIES, wait_ms = DEFAULT_WAIT_MS;
    struct error unused;

    if (!node_quantity(node_get(node, "tries"), UNIT_COUNT, 1, INT32_MAX, &tries, &unused) ||
        !node_quantity(node_get(node, "wait"), UNIT_MILLISECONDS, 1, INT32_MAX, &wait_ms, &unused))
        return (struct patience){1, 0};
    return (struct patience){(int64_t)tries, (int64_t)wait_ms};
}

/* Kubernetes and DNS allow no '_' in a name, so the id may be spelled with '-'. */
static bool is_named_for(const char *ref, const char *task)
{
    for (; *task; task++, ref++)
        if (*ref != *task && !(*task == '_' && *ref == '-'))
            return false;
    return !*ref || strchr("-./", *ref);
}

bool pull_check_order(const struct assignment *job, struct error *err)
{
    const json_t *order = json_object_get(job->source, "pull");
    const char *backend = json_get_text(order, "backend"), *ref = json_get_text(order, "ref");
    const struct pull_type *type;

    if (!backend || !ref || json_object_size(order) != 2)
        return fail_as(err, ERROR_INVALID, "\"pull\" takes \"backend\" and \"ref\", both text");
    if (names_find(job->profile->backends, backend) < 0)
        return fail_as(
            err, ERROR_FORBIDDEN, "this task's profile does not allow that backend. It allows: %s",
            job->profile->backends[0] ? names_join(job->profile->backends).text : "none");
    if (!pull_type_of(&job->gateway->config, backend, &type, err))
        return fail_as(err, ERROR_FORBIDDEN, "the operator has configured no backend \"%s\"",
                       backend);
    if (strlen(ref) > REFERENCE_MAX_BYTES || !isalnum((uint8_t)ref[0]) ||
        !path_is_plain(slice_text(ref)))
        return fail_as(err, ERROR_INVALID,
                       "\"ref\" must be a name, never a URL or a host's path: up to %d letters, "
                       "digits and \"._-/\", with no \"..\" step",
                       REFERENCE_MAX_BYTES);
    return type->is_labelled || is_named_for(ref, job->task) ||
           fail_as(err, ERROR_FORBIDDEN,
                   "\"ref\" must belong to this task: %s, alone or followed by '-', '.' or '/' and "
                   "more",
                   job->task);
}
