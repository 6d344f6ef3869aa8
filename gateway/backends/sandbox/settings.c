#include "backends/sandbox/settings.h"

#include <arpa/inet.h>

void executor_settings_free(struct executor_settings *settings)
{
    arena_free(&settings->arena);
}

static bool read_program(struct node node, const char **out, struct error *err)
{
    return node_text(node, out, err) &&
           ((*out)[0] == '/' || node_fail(node, err, "%s must be an absolute path", node.key));
}

/* No names: looking one up would be traffic that the operator did not list. */
static bool is_endpoint(const char *text)
{
    const char *colon = strrchr(text, ':');
    char address[INET6_ADDRSTRLEN];
    struct in6_addr parsed;
    uint64_t port;

    if (!colon || !slice_to_u64(slice_text(colon + 1), &port) || port == 0 || port > UINT16_MAX)
        return false;
    struct slice host = slice_of(text, (size_t)(colon - text));
    bool is_v6 = slice_strip_prefix(&host, SLICE("[")) && slice_strip_suffix(&host, SLICE("]"));

    return slice_to_text(host, address, sizeof address) &&
           inet_pton(is_v6 ? AF_INET6 : AF_INET, address, &parsed) == 1;
}

bool executor_settings_read(const struct config *config, struct executor_settings *out,
                            struct error *err)
{
    static const char *const none[] = {NULL};
    struct node section = config_section(config, "executor");
    struct node unreachable = node_get(section, "unreachable");

    *out = (struct executor_settings){"/usr/bin/bwrap", "/usr/bin/runsc", "/usr/bin/python3",
                                      .unreachable = none};
    if (!node_mapping(section, NAMES("bubblewrap", "gvisor", "python", "unreachable"), err) ||
        !read_program(node_get(section, "bubblewrap"), &out->bubblewrap, err) ||
        !read_program(node_get(section, "gvisor"), &out->gvisor, err) ||
        !read_program(node_get(section, "python"), &out->python, err) ||
        !node_texts(unreachable, &out->arena, &out->unreachable, err))
        return false;
    for (const char *const *text = out->unreachable; *text; text++)
        if (!is_endpoint(*text))
            return node_fail(unreachable, err,
                             "\"%s\" must be an address and a port, as in 192.0.2.7:5432 or "
                             "[2001:db8::7]:443",
                             *text);
    return true;
}
